from cdecr.cli.terminal import sanitize_line


def test_sanitize_line_removes_control_characters():
    assert sanitize_line("Fire\x1b[2J\r\n\u202eat mill\x07") == "Fire [2J at mill"


def test_sanitize_line_truncates_to_width():
    assert sanitize_line("A fire closed it", 8) == "A fire …"
