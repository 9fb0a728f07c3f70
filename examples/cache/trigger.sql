-- Notifies the key of each row that changes, as JSON, or the word TRUNCATE if it cannot say which.
-- Transactions that notify commit one at a time, so keep this off tables with many writers.
CREATE OR REPLACE FUNCTION "public"."notify_t_msg_msg_new"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    PERFORM pg_notify('msg_new', 'TRUNCATE');
  END IF;
  IF TG_OP IN ('UPDATE', 'DELETE') THEN
    PERFORM pg_notify('msg_new', json_build_object('msg_id', OLD."msg_id")::text);
  END IF;
  -- PostgreSQL folds the two of an update into one, unless the key changed.
  IF TG_OP IN ('INSERT', 'UPDATE') THEN
    PERFORM pg_notify('msg_new', json_build_object('msg_id', NEW."msg_id")::text);
  END IF;
  RETURN NULL;
EXCEPTION WHEN invalid_parameter_value OR undefined_column THEN
  -- The key is too long for a notification, or was renamed. The write must not fail for that.
  PERFORM pg_notify('msg_new', 'TRUNCATE');
  RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER "notify_t_msg_msg_new" AFTER INSERT OR UPDATE OR DELETE ON "public"."t_msg"
  FOR EACH ROW EXECUTE FUNCTION "public"."notify_t_msg_msg_new"();
CREATE OR REPLACE TRIGGER "notify_t_msg_msg_new_truncate" AFTER TRUNCATE ON "public"."t_msg"
  EXECUTE FUNCTION "public"."notify_t_msg_msg_new"();
