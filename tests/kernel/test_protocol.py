"""Jupyter's own checks of a kernel's messages."""

import jupyter_kernel_test


class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = language_name = "moo"
    file_extension = ".moo"
    completion_samples = ({"text": "tolit", "matches": {"toliteral"}},)
    complete_code_samples = ("1 + 1", "x = 1;", "if (1)\n  x = 2;\nendif", "%who", "%%verb $room:f\nreturn 1;\n.")
    incomplete_code_samples = ("if (1)", "{1, 2,", "%%verb $room:f\nreturn 1;")
    invalid_code_samples = ("1 +* 2",)
    code_generate_error = "1 / 0"
    code_execute_result = (
        {"code": "6 * 7", "result": "42"},
        {"code": '{"a<b", 1.5, E_PERM}', "result": '{"a<b", 1.5, E_PERM}'},
        {"code": "me", "result": "#2  (Wizard)"},
    )
    code_display_data = ({"code": "%show $room", "mime": "text/html"},)
    code_inspect_sample = "length"


def test_run_all_goes_past_an_error_that_is_expected_and_no_other(kernel):
    """JupyterLab sends every cell at once, with `stop_on_error` off for those tagged raises-exception."""
    for code, stops in ("1 / 0", False), ("2", True):
        kernel.client.execute(code, stop_on_error=stops)
    statuses = [kernel.client.get_shell_msg(timeout=90)["content"]["status"] for _ in range(2)]
    assert statuses == ["error", "ok"]
