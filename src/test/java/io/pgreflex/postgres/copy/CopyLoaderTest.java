package io.pgreflex.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ExactJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyLoaderTest {
  private static TestDatabase database;
  private Session session;

  /** The oldest server, since it is the one that takes a line of csv for the end. */
  @BeforeAll
  static void createDatabase() {
    database = TestPostgres.oldest().newDatabase();
  }

  @AfterAll
  static void dropDatabase() {
    database.close();
  }

  @BeforeEach
  void createTable() {
    session = Session.open(database.settings(), "test");
    session.script("DROP TABLE IF EXISTS t; CREATE TABLE t (id int, name text, born date)");
  }

  @AfterEach
  void disconnect() {
    session.close();
  }

  @Test
  void aSpreadsheetsExportLoadsAsItLooks() {
    String file = "\ufeffBorn, NAME ,id\r\n2001-02-03,\"a\r\nb\",1\n\r\n,\"\",2\r,,3\r\n\r\n";
    assertThat(loader("header=true").text(file)).isEqualTo(3);
    assertThat(rows()).containsExactly("1|a\r\nb|2001-02-03", "2||NULL", "3|NULL|NULL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
          delimiter=;&null=-                @ 1;a,b;-                @ 1|a,b|NULL
          quote='&escape=\\                 @ 1,'it\\'s \\\\',       @ 1|it's \\|NULL
          format=text                       @ 1\ta\\\\.b\t\\N        @ 1|a\\.b|NULL
          format=text&header=true           @ name\tid~a\t1          @ 1|a|NULL
          columns=name,ID                   @ "a ""b"" c",1          @ 1|a "b" c|NULL
          columns=name,id&header=true       @ 2023,2024~a,1          @ 1|a|NULL
          columns=name,id&header=true       @ id,name~1,a            @ 1|a|NULL
          header=true                       @ No,Person,Birthday~1,a,@ 1|a|NULL
          header=false&columns=name         @ name                   @ NULL|name|NULL
          dateOrder=dmy                     @ 1,a,01/02/03           @ 1|a|2003-02-01
          """)
  void eachOptionShapesTheLoad(String options, String input, String row) {
    assertThat(loader(options).text(input.replace('~', '\n'))).isEqualTo(1);
    assertThat(rows()).containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
          header=true  @ id,name,born~~1,"a~b",~2,"c~d",~x,e,  @ line 7, column id: invalid input
          format=csv   @ 1,5" nail,~2,6" nail,                 @ line 1, column name: a quote is in the middle
          format=csv   @ 1,a,~2,"b,~3,c,                       @ line 2, column name: a quote is never closed
          columns=name @ a~\\.~b                               @ line 2, column name: PostgreSQL takes \\. for the end
          format=text  @ 1\ta\t\\N~\\.~2\tb\t\\N               @ line 2, column id: PostgreSQL takes \\.
          format=csv   @ 1,a,~2,b,"01/02/03"                   @ line 2, column born: a date does not start with a year
          format=csv   @ 1,a,~2,b                              @ line 2: missing data for column "born"
          format=csv   @ id,name,born~1,a,                     @ its first line names the table's columns
          header=true  @ 1,a,~2,b,                             @ If there is no header
          header=true  @ name,key,born~1,2,                    @ its header has "key"
          header=true  @ id,ID~1,2                             @ the column id is named twice
          header=true  @ id;name;born~1;a;                     @ Set delimiter to ';'
          format=csv   @ 1,a,~,,                               @ line 2: the line has nothing but delimiters
          header=true  @ id, name~1, a                         @ a space after each delimiter
          header=true  @ ~                                     @ it is empty, without even a header
          columns=nope @ 1                                     @ has no column "nope"
          """)
  void whatCouldBeMisreadIsRefusedWithItsPlace(String options, String input, String message) {
    assertThatThrownBy(() -> loader(options).text(input.replace('~', '\n')))
        .isInstanceOf(Fault.class)
        .hasMessageContaining(message);
    assertThat(session.query("SELECT * FROM t")).isEmpty();
  }

  @Test
  void quotedEmptyTextIsNullOnlyWhereItCanBeNoValue() {
    loader("format=csv").text("\"\",\"\",\"\"\n\"1\",\"a\",\"\"");
    assertThat(rows()).containsExactly("1|a|NULL", "NULL||NULL");
  }

  @Test
  void anEncodingIsNamedAndNeverGuessed() {
    byte[] latin = "1,a,\n2,Zoë,".getBytes(StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> load(loader("format=csv"), latin))
        .hasMessageContainingAll("line 2", "Set encoding");
    load(loader("encoding=windows-1252"), latin);
    load(loader("encoding=UTF-16"), "3,日本,".getBytes(StandardCharsets.UTF_16));
    assertThat(rows()).containsExactly("1|a|NULL", "2|Zoë|NULL", "3|日本|NULL");
  }

  @Test
  void aGzipFileLoadsWholeOrNotAtAll() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write("1,some name,\n".repeat(100_000).getBytes(UTF_8));
    }
    byte[] cut = Arrays.copyOf(packed.toByteArray(), packed.size() - 20);
    assertThatThrownBy(() -> load(loader("format=csv"), cut)).hasMessageContaining("cut short");
    assertThat(rows()).isEmpty();
    assertThat(load(loader("format=csv"), packed.toByteArray())).isEqualTo(100_000);
  }

  @Test
  void theBinaryFormatPassesUntouched() {
    String signature = "5047434f50590aff0d0a000000000000000000";
    byte[] file = HexFormat.of().parseHex(signature + "0001" + "00000004" + "00000d0a" + "ffff");
    assertThat(load(loader("format=binary&columns=id"), file)).isEqualTo(1);
    assertThat(rows()).containsExactly("3338|NULL|NULL");
  }

  @Test
  void anEndlessInputStopsAtTheFirstRefusedRow() {
    InputStream bad = new ByteArrayInputStream("1\nx\n".getBytes(UTF_8));
    InputStream endless =
        new org.apache.commons.io.input.CircularInputStream(new byte[] {'1', '\n'}, -1);
    assertThatThrownBy(
            () -> loader("columns=id").stream(new SequenceInputStream(bad, endless), "f"))
        .hasMessageContaining("f, line 2, column id");
  }

  @Test
  void aServerThatTalksWhileItLoadsDoesNotDeadlock() {
    session.script(
        """
        CREATE FUNCTION talk() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN RAISE NOTICE '%', new.name; RETURN NULL; END $$;
        CREATE TRIGGER talk BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION talk()
        """);
    assertThat(loader("columns=name").rows(Collections.nCopies(400, List.of("x".repeat(100_000)))))
        .isZero();
  }

  @Test
  void aLoadIsPartOfTheOpenTransactionAndLeavesItsSettings() {
    session.script("BEGIN");
    loader("dateOrder=mdy").text("1,a,01/02/03");
    assertThat(session.query("SHOW DateStyle").get(0).text(0)).isEqualTo("ISO, YMD");
    session.script("ROLLBACK");
    assertThat(rows()).isEmpty();
  }

  @Test
  void rowsKeepEmptyTextNullAndStructureApart() {
    session.script("ALTER TABLE t DROP born, ADD tags text[], ADD doc jsonb, ADD n int DEFAULT 7");
    String body =
        """
        [{"ID": 1, "name": "", "tags": ["a,b", null], "doc": {"k": [1.10]}},
         {"name": "\\\\.\\t\\\\N\\n", "ID": "2", "doc": true}, [3, null, "{x}", "[]"]]""";
    assertThat(loader("format=csv").rows((List<?>) ExactJson.parse(body))).isEqualTo(3);
    assertThat(rows())
        .containsExactly(
            "1||{\"a,b\",NULL}|{\"k\": [1.10]}|7", "2|\\.\t\\N\n|NULL|true|7", "3|NULL|{x}|[]|7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          format=csv      @ [{"id": 1}, {"id": "x"}]            @ Row 2, column id: invalid input
          format=csv      @ [{"id": 1}, {"id": 2, "name": "b"}] @ it has the key name
          format=csv      @ [{"id) FROM PROGRAM": 1}]           @ has no column
          format=csv      @ [[1, "a"]]                          @ a list of 3 values
          format=csv      @ [{"born": "1.2.24"}]                @ Set dateOrder
          columns=id,name @ [{"id": 1, "nome": "a"}]            @ no row has the key name
          """)
  void rowsThatDoNotFitAreRefused(String options, String body, String message) {
    assertThatThrownBy(() -> loader(options).rows((List<?>) ExactJson.parse(body)))
        .isInstanceOf(Fault.class)
        .hasMessageContaining(message);
    assertThat(rows()).isEmpty();
  }

  private CopyLoader loader(String options) {
    Map<String, String> texts = new HashMap<>();
    Stream.of(options.split("&")).map(pair -> pair.split("=")).forEach(p -> texts.put(p[0], p[1]));
    return new CopyLoader(session, "public.t", CopyOptions.of(texts));
  }

  private static List<String> rows() {
    return database.rows("SELECT * FROM t ORDER BY id");
  }

  private static long load(CopyLoader loader, byte[] body) {
    return loader.stream(new ByteArrayInputStream(body), "The body");
  }
}
