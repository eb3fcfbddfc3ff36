"""Finding a password in a study, which each run stores as it is."""

import re

_SETTING = r"\b(?:driver|dsn|server|host|data source|database|dbname|uid|user(?: ?id)?) ?="
_SPELLINGS = (
    r"://[^:/\s]{0,200}:(?!\d+[/\s])[^\n]{1,200}@",
    r"jdbc:oracle:\w{1,10}:[^/\s]{1,200}/\S{1,200}@",
    r"pass(?:word|wd)[ \t]{0,20}(?:=|%3D)",
    # PWD also stands for people with a disability, so it counts only within an address or beside another setting.
    rf"(?:://\S{{0,500}}|{_SETTING}[^\n]{{0,500}})pwd ?(?:=|%3D)",
    rf"\bpwd ?=[^\n]{{0,500}}{_SETTING}",
)
PASSWORD = re.compile("|".join(_SPELLINGS), re.IGNORECASE)
NO_PASSWORD = (
    "this line holds a password, and a study is stored with each run. "
    "Put the password in an environment variable, and give that variable's name as `password_env`."
)
