import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from surrolab.desktop_app.widgets.roles import INPUT

from support import INPUTS, OUTPUTS, mixed_runs


def test_what_was_detected_is_shown_and_can_be_changed(user, tmp_path):
    (tmp_path / "t.csv").write_bytes(
        ("Пуск 4\n" + "давление" + ";y\n1,5;2\n2,5;4\n").encode("cp1251")
    )
    user.drop(tmp_path / "t.csv")
    page = user.importing
    assert "set 'encoding'" in page.headline.text()
    user.type(page, "encoding", "cp1251")
    user.wait()
    assert "separator: semicolon, decimal: comma, header: yes, skip: 1" in page.headline.text()
    assert page.table.frame.to_dict("list") == {"давление": [1.5, 2.5], "y": [2, 4]}


def test_an_ambiguous_file_names_the_option_that_settles_it(user, tmp_path):
    (tmp_path / "t.csv").write_text('a,b\n"1,250",3\n"2,500",4\n')
    user.drop(tmp_path / "t.csv")
    page = user.importing
    assert "Set 'decimal'" in page.headline.text()
    assert not page.just_import.isEnabled()
    user.type(page, "decimal", "point")
    user.wait()
    user.click(page.just_import)
    user.wait()
    assert user.runs.table.frame["a"].to_list() == [1250, 2500]


def test_the_sheet_of_a_workbook_can_be_chosen(user, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, runs in (("coarse", 20), ("fine", 30)):
            mixed_runs(runs).to_excel(book, sheet_name=name, index=False)
    user.drop(tmp_path / "book.xlsx")
    assert user.importing.title.text() == "20 runs from book.xlsx"
    user.qtbot.keyClicks(user.importing.outputs, "fine")
    user.wait()
    assert user.importing.title.text() == "30 runs from book.xlsx"


def test_inputs_and_outputs_from_two_files(user, tmp_path):
    runs = mixed_runs().rename_axis("run")
    runs[INPUTS].to_csv(tmp_path / "design.csv")
    runs[OUTPUTS][::-1].to_csv(tmp_path / "results.csv")
    user.drop(tmp_path / "design.csv")
    user.will_pick(tmp_path / "results.csv")
    user.click(user.importing.second_file)
    user.wait()
    user.click(user.importing.panel.button)
    user.wait()
    assert user.study.result("model").runs.input_names == INPUTS
    assert user.model.overview.bars.data["Q²"].min() > 0.999


def test_counters_labels_and_unticked_outputs_are_not_inputs(user, tmp_path):
    runs = mixed_runs().rename_axis("id").assign(case=[f"DP {at}" for at in range(60)])
    runs.to_csv(tmp_path / "runs.csv")
    user.drop(tmp_path / "runs.csv")
    user.tick("head")
    assert "though they follow an output: flow" in user.importing.notices.notices[0]
    user.tick("flow")
    user.tick("flow")
    user.click(user.importing.just_import)
    user.wait()
    assert user.study.options("model").inputs == tuple(INPUTS)
    user.tick("id", INPUT)
    assert user.study.options("model").inputs == ("id", *INPUTS)


def test_roles_by_keyboard_for_several_columns_at_once(user, table):
    user.drop(table)
    roles = user.importing.roles
    roles.setFocus()
    user.qtbot.keyClicks(roles, "head")
    user.qtbot.keyClick(roles, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    user.qtbot.keyClick(roles, Qt.Key.Key_Space)
    user.pause()
    assert user.importing.headline.text().startswith("2 outputs (head and flow)")


def test_a_stray_paste_or_a_bad_file_costs_nothing(fitted, tmp_path):
    user, before = fitted, fitted.listed
    QApplication.clipboard().setText("12")
    user.press("Ctrl+V")
    user.wait()
    (tmp_path / "empty.csv").touch()
    user.drop(tmp_path / "empty.csv")
    assert "The file is empty" in user.importing.headline.text()
    user.click(user.importing.cancel)
    assert user.model.isVisible()
    assert user.listed == before
