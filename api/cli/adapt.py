"""surrolab adapt"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, tables, terminal
from surrolab.cli.run import add_study
from surrolab.core.adaptive.loop import LoopOptions, history
from surrolab.core.options import Several, option
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.workshop import Workshop
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.writer import check_table_target, write_table
from surrolab.core.simulator.venues import RunOptions


class AdaptOptions(LoopOptions):
    outputs: Several[str] = option((), "Outputs", "Those that count, if not all.")


def declare(parser: ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("--existing", metavar="TABLE", help="results to go on from, made elsewhere")
    flags.add_flags(parser, AdaptOptions, RunOptions)


def run(arguments: Namespace) -> None:
    options, running = flags.read_flags(arguments)
    if arguments.output:
        check_table_target(arguments.output, filter(None, [arguments.existing]))
    existing = tables.load(arguments.existing, ReadOptions()) if arguments.existing else None
    done, fit = [], FitStep(outputs=options.outputs)
    with (
        terminal.stopping_politely(),
        Workshop(arguments.study, arguments.save, running) as workshop,
        terminal.progress(in_a_log=False) as handle,
    ):
        if arguments.output:
            check_table_target(arguments.output, workshop.files)
        campaign = workshop.campaign(options, fit, existing, handle)
        for each in campaign.rounds(handle):
            done.append(each)
            terminal.notify([f"{each.runs:,} runs. {each.standing.sentence}"], prefix="")
    terminal.notify([f"{done[-1].ending} All are kept in {workshop.project.path}."], prefix="")
    if arguments.output and campaign.table:
        write_table(campaign.table.frame, arguments.output)
    (terminal.print_json if arguments.json else terminal.print_table)(history(done))
