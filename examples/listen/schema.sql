CREATE TABLE incidents (id serial PRIMARY KEY, host text NOT NULL, level int NOT NULL);
