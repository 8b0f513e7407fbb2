import pytest

from course_lib.settings import CourseError, setting


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
)
def test_dotenv_as_notepad_and_powershell_save_it(env_file, encoding):
    env_file.write_bytes("MY_FOLDER=C:/Users/José\r\nmy_key=abc\r\n".encode(encoding))
    assert setting("MY_FOLDER") == "C:/Users/José"
    assert setting("MY_KEY") == "abc"


def test_an_empty_dotenv(env_file):
    env_file.touch()
    assert setting("MY_KEY") is None


def test_a_dotenv_that_is_not_text_is_named(env_file):
    env_file.write_bytes(b"\0\1\2\3" * 9)
    with pytest.raises(CourseError, match=r"\.env is not text"):
        setting("MY_KEY")
