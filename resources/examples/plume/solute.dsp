BEGIN options
  XT3D_OFF
END options

BEGIN griddata
  alh
    CONSTANT {{ dispersivity }}
  ath1
    CONSTANT {{ transverse }}
END griddata
