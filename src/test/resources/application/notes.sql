CREATE TABLE notes (form text, total int);
