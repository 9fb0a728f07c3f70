CREATE TABLE t_history (history_id int PRIMARY KEY, title text NOT NULL);
CREATE TABLE t_msg (msg_id int PRIMARY KEY, msg_historyid int REFERENCES t_history, subject text);

-- The record that is costly to build, and so is cached.
CREATE VIEW msg_record AS
  SELECT msg_id, json_build_object('id', msg_id, 'subject', subject, 'history', title) AS record
  FROM t_msg LEFT JOIN t_history ON history_id = msg_historyid;

INSERT INTO t_history VALUES (1, 'Support');
