package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.TcpProxy;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CopyCommandTest {
  @TempDir private Path folder;

  @Test
  void aLoadWithAnIdIsMadeOnceThoughItsCommitsReplyIsLost() throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "name;id\na;1\nb;2\n");
    try (TestDatabase database =
            TestPostgres.shared().newDatabase().sql("CREATE TABLE t (id int, name text)");
        TcpProxy proxy = new TcpProxy(TestPostgres.shared())) {
      String[] call = {
        file.toString(),
        "t",
        "--header",
        "--delimiter=;",
        "--progress",
        "--dsn",
        proxy.dsn(database),
        "--id"
      };
      proxy.loseNextCommitReply();
      assertThat(copy(call, "first")).contains("unknown whether the rows were committed");
      assertThat(copy(call, "first")).contains("nothing was loaded");
      assertThat(database.rows("TABLE t")).containsExactly("1|a", "2|b");
      assertThat(copy(call, "second")).contains("100%", "Loaded 2 rows into t");
    }
  }

  @Test
  void aHeaderWithOtherNamesIsRefusedUntilColumnsSaysWhereEachGoes() throws IOException {
    Path file =
        Files.writeString(folder.resolve("t.csv"), "id,Surname,Given name\n1,Lovelace,Ada\n");
    try (TestDatabase database =
        TestPostgres.shared()
            .newDatabase()
            .sql("CREATE TABLE t (id int, first_name text, last_name text)")) {
      String[] call = {file.toString(), "t", "--header", "--dsn", database.dsn()};
      assertThat(copy(call, "--no-progress"))
          .contains("\"Surname\"", "--columns 'id,first_name,last_name'");
      assertThat(database.rows("TABLE t")).isEmpty();
      assertThat(copy(call, "--columns=id,last_name,first_name")).contains("Loaded 1 rows");
      assertThat(database.rows("TABLE t")).containsExactly("1|Ada|Lovelace");
    }
  }

  private static String copy(String[] call, String last) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    new CommandLine(new CopyCommand())
        .setOut(out)
        .setErr(out)
        .execute(Stream.concat(Stream.of(call), Stream.of(last)).toArray(String[]::new));
    return text.toString();
  }
}
