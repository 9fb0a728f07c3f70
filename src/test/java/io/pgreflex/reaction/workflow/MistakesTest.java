package io.pgreflex.reaction.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.testkit.HostProcess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest {
  private static final String DSN = "postgres://app:s3cret@db:5432/app";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          to: postgres://t/insert?dsn=${body.dsn}                  | A message cannot choose
          to: postgres://t/copy?dsn=${DSN}&file=${headers.f}       | A message cannot choose
          to: postgres://t/execute?dsn=${DSN}                      | has no statement
          to: postgres://t/upsert?dsn=${DSN}                       | must end in an operation
          to: postgres://t/insert                                  | needs ?dsn=
          to: postgres://t/copy?dsn=${DSN}&heder=true              | heder is not known
          to: postgres://t/copy?dsn=${DSN}?header=true             | Write & before header
          to: postgres://t/insert?dsn=${DSN}&file=x                | file is not known
          to: postgres://t/copy?dsn=${DSN}&header=true&header=true | given twice
          to: postgres://t/copy?dsn=${DSN}&format=xml              | format must be
          to: sql://t/insert?driver=mysql&dsn=${DSN}               | driver must be pgx
          to: sql://COMMIT WORK?dsn=${DSN}                         | cannot begin or end
          to: sql://SELECT $1, :#a?dsn=${DSN}                      | not both
          filter: ${body.a} = 1                                    | not a condition
          filter: ${body.a} > 1 &&                                 | not a condition
          filter: (${body.a} > 1                                   | not a condition
          log: ${BODY}                                             | BODY is not set
          {log: a, setBody: b}                                     | exactly one of
          setbody: a                                               | Did you mean setBody?
          process: {script: none.ts}                               | There is no file
          """)
  void aWrongStepIsReportedAtItsLine(String step, String message) {
    assertThatThrownBy(
            () -> load("state: ${DSN}\ntrigger: timer://t\nsteps:\n- log: fine\n- " + step))
        .hasMessageContainingAll("pgreflex.yaml:5: ", message)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timer://t                              | no database to keep
          timer://t?period=soon                  | must be a duration
          timer://t?period=1m30s&delay=-1s       | delay must be a duration
          cron://c                               | Say when it is due
          cron://c?at=0+3+*+*+*                  | five fields with spaces
          cron://c?at=0 24 * * *                 | the hour cannot be 24. Use *, a value from 0 to 23
          cron://c?at=0 22-2 * * *               | the hour cannot be 22-2
          cron://c?at=*/0 * * * *                | the minute cannot be */0
          cron://c?at=0 0 1,L * *                | the day of the month cannot be 1,L
          cron://c?at=0 0 12 ? * MON             | the day of the month cannot be ?
          cron://c?at=0 0 30 2 *                 | is never due
          cron://c?at=@daily&zone=Europe/Pariss  | Did you mean Europe/Paris?
          cron://c?at=@daily&tz=UTC              | tz is not known here. Choose from: at, missed, zone
          cron://c?at=@daily&missed=some         | missed must be latest, all or none
          postgres://?dsn=${DSN}&chanel=a        | To listen
          kafka://topic                          | A trigger is
          """)
  void aWrongTriggerIsReportedAtItsLine(String uri, String message) {
    assertThatThrownBy(() -> load("steps: [{log: a}]\ntrigger: " + uri))
        .hasMessageContainingAll("pgreflex.yaml:2: ", message);
  }

  @Test
  void aQueryCannotReadMessages() {
    String config =
        """
        sources: [{kind: postgres-notify, id: s, dsn: '${DSN}', channels: [c]}]
        queries: [{id: q, sources: [{sourceId: s}], query: 'MATCH (n:t) RETURN n.id'}]
        """;
    assertThatThrownBy(() -> load(config)).hasMessageContainingAll("yaml:2: ", "s gives messages");
  }

  @Test
  void aMessageCannotBecomeSql() {
    String steps =
        "steps: [{setBody: {query: 'DROP ${body}'}}, {to: 'postgres:///execute?dsn=${DSN}'}]";
    assertThatThrownBy(() -> load("trigger: timer://t\n" + steps))
        .hasMessageContaining("none in query");
  }

  @ParameterizedTest
  @CsvSource({
    "postgres://u:p@h/d?sslmode=require&channel=c, postgres://u:p@h/d?sslmode=require",
    "postgres://u:p@h/d&sslmode=require&channel=c, postgres://u:p@h/d?sslmode=require",
    "postgres://u:p@h/d&channel=c&sslmode=require,",
    "postgres://u:a&b=?#+%zz@/@h/d&channel=c, postgres://u:a&b=?#+%zz@/@h/d"
  })
  void aDsnKeepsItsOwnQueryAndPassword(String given, String dsn) {
    EndpointUri uri = new EndpointUri("postgres://?dsn=" + given);
    String found = uri.database().dsn();
    String channel = uri.text("channel");
    if (dsn == null) {
      assertThatThrownBy(uri::finish).hasMessageContaining("sslmode is not known");
    } else {
      uri.finish();
      assertThat(List.of(found, channel)).containsExactly(dsn, "c");
    }
  }

  private static void load(String yaml) {
    HostConfig.load(
        HostProcess.folderWith(yaml).resolve("pgreflex.yaml"), Map.of("DSN", DSN), name -> name);
  }
}
