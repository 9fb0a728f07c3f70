package io.pgreflex.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  enum Mode {
    READ_ONLY,
    FULL
  }

  record Login(@JsonAlias("hostname") @Nullable String host, @Nullable String password) {}

  record Table(String name, @Nullable Integer limit) {
    Table {
      BadSetting.requireBetween(limit, 1, 9, "limit");
    }

    public static Table of(String name) {
      return new Table(name, null);
    }
  }

  @JsonIgnoreProperties("autoStart")
  record Shop(
      @JsonUnwrapped Login login,
      @Nullable Long size,
      @Nullable Boolean open,
      @Nullable Mode mode,
      @Nullable Path script,
      List<Table> tables,
      Map<String, Table> routes) {}

  private static final Map<String, String> ENVIRONMENT =
      Map.of("SIZE", "7", "EMPTY", "", "TRICKY", "a\nopen: true # ${SIZE} $1 \\");

  @TempDir Path folder;

  @Test
  void keysAreBoundToTheTypesOfARecord() throws IOException {
    Shop shop =
        read(
            """
            hostname: db
            size: ${SIZE}
            open: Yes
            mode: readOnly
            script: lib/../a.ts
            autoStart: true
            tables: [a, {name: b, limit: 2}]
            routes: {x.y: c}
            """);
    assertThat(shop)
        .isEqualTo(
            new Shop(
                new Login("db", null),
                7L,
                true,
                Mode.READ_ONLY,
                folder.resolve("a.ts"),
                List.of(Table.of("a"), new Table("b", 2)),
                Map.of("x.y", Table.of("c"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "no", "1e3", "1.10", "0x1F", "2020-01-01", "12:30", "a$b", "é€"})
  void aScalarKeepsItsText(String password) throws IOException {
    assertThat(read("password: " + password).login().password()).isEqualTo(password);
  }

  @Test
  void aVariableIsOnlyEverText() throws IOException {
    Shop shop = read("password: ${TRICKY}");
    assertThat(shop.login().password()).isEqualTo(ENVIRONMENT.get("TRICKY"));
    assertThat(shop.open()).isNull();
  }

  @Test
  void defaultsAndEscapesWorkAsInAShell() throws IOException {
    Shop shop =
        read("password: ${NO:-a} ${EMPTY:-b} [${EMPTY}] ${NO:-${SIZE}} $${SIZE}\nsize: ${NO:-}");
    assertThat(shop.login().password()).isEqualTo("a b [] 7 ${SIZE}");
    assertThat(shop.size()).isNull();
  }

  @Test
  void mergedKeysGiveWayToTheMappingsOwn() throws IOException {
    Shop shop =
        read(
            "x-a: &a {name: a, limit: 1}\nx-b: &b {limit: 2}\ntables: [*a, {<<: [*b, *a], name: c}]");
    assertThat(shop.tables()).containsExactly(new Table("a", 1), new Table("c", 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileSavedOnWindowsReadsTheSame(String charset) throws IOException {
    byte[] bytes = "\uFEFFpassword: |\r\n  é\r\n  b\r\n".getBytes(Charset.forName(charset));
    assertThat(read(bytes).login().password()).isEqualTo("é\nb\n");
  }

  @Test
  void everyMistakeIsReportedAtItsLine() {
    assertThat(
            mistakes(
                """
                host: a
                hostname: b
                password: ${FIRST}${SECOND}
                size: big
                size: 1
                mode: half
                scirpt: a.ts
                tables:
                  - name: a
                    limit: 10
                  - nmae: b
                  - limit: 1
                routes: [a]
                open: ${1}
                """))
        .containsExactly(
            "2: Give either host or hostname, not both.",
            "3: The variable FIRST is not set. Set it, or write ${FIRST:-default}.",
            "3: The variable SECOND is not set. Set it, or write ${SECOND:-default}.",
            "4: size must be a whole number.",
            "5: The key size is already given on line 4.",
            "6: mode must be one of: read-only, full.",
            "7: The key scirpt is not known here. Did you mean script?",
            "10: limit must be from 1 to 9, not 10.",
            "11: The key nmae is not known here. Did you mean name?",
            "12: The key name is required, with a value.",
            "13: routes must hold keys and their values.",
            "14: Write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password: *hunter2",
        "password: &hunter2",
        "password: !hunter2",
        "password: @hunter2",
        "password: \"hunter2",
        "password: \"\\hunter2\"",
        "password: a: hunter2",
        "password: [hunter2]",
        "password: {hunter2}",
        "password:hunter2",
        "\tpassword: hunter2",
        "password: hunter2\u0001",
        "size: hunter2",
        "open: hunter2",
        "mode: hunter2",
        "password: ${hunter2",
        "--- hunter2",
        "tables: [{name: a,hunter2}]",
        "tables: [{name: a, password:hunter2}]",
        "tables: [${SIZE}, hunter2]"
      })
  void aMistakeNamesItsLineAndNeverItsText(String line) {
    assertThat(mistakes("host: a\n" + line + "\n"))
        .singleElement()
        .asString()
        .startsWith("2: ")
        .doesNotContain("unter2");
  }

  @Test
  void aFilePastTheLimitsIsRefused() {
    StringBuilder laughs = new StringBuilder("x-0: &a0 [a]\n");
    for (int i = 1; i < 40; i++) {
      laughs.append("x-%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }
    assertThat(mistakes(laughs.toString()).get(0)).contains("once its aliases are expanded");
    assertThat(mistakes("#".repeat(1024 * 1024 + 1)).get(0)).contains("larger than 1 MiB");
    assertThat(mistakes("x-a: " + "[".repeat(10_000)).get(0)).contains("50 levels");
    assertThat(mistakes("x-a: &a {<<: *a}").get(0)).contains("contains itself");
  }

  @Test
  void whatIsNotAConfigIsRefusedInWords() {
    assertThat(mistakes("host: a\nsize:\u00A01\n").get(0)).contains("2: ", "non-breaking space");
    assertThat(mistakes("# nothing").get(0)).contains("must hold keys");
    assertThatThrownBy(() -> read(new byte[] {'a', ':', ' ', (byte) 0xE9}))
        .hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> read(folder)).hasMessageContaining("cannot be read");
    assertThatThrownBy(() -> read(folder.resolve("none"))).hasMessageContaining("does not exist");
  }

  private List<String> mistakes(String yaml) {
    Fault fault = catchThrowableOfType(Fault.class, () -> read(yaml));
    assertThat(fault.kind()).isEqualTo(Fault.Kind.CONFIG);
    return fault.getMessage().replace(folder.resolve("shop.yaml") + ":", "").lines().toList();
  }

  private Shop read(String yaml) throws IOException {
    return read(yaml.getBytes(UTF_8));
  }

  private Shop read(byte[] bytes) throws IOException {
    return read(Files.write(folder.resolve("shop.yaml"), bytes));
  }

  private static Shop read(Path file) {
    return ConfigFile.read(file, ENVIRONMENT, top -> top.bind(Shop.class));
  }
}
