package io.pgreflex.host.definition;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Redactor;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsInDsnsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          host=a password=hunter2 user=u                   | host=a password=* user=u
          password = 'hun ter\\' x=2'user=u                | password = *user=u
          host='a'PASSWORD=hun\\ ter=2 sslpassword=hunter2 | host='a'PASSWORD=* sslpassword=*
          password=hun ter2 user=u                         | password=* user=u
          ${NOPE:-password=hunter2 user=u}                 | ${NOPE:-password=* user=u}
          password='hun ter2                               | password=*
          host=a password='${PGREFLEX_SHARED_A}' user=u    | host=a password='${PGREFLEX_SHARED_A}' user=u
          postgres://u:hunter2@a:1,b:2/d?sslmode=require   | postgres://u:*@a:1,b:2/d?sslmode=require
          postgres://u@srv:hunter2@a/d                     | postgres://u@srv:*@a/d
          postgres://a:1/d?password=hun@ter2&user=u        | postgres://a:*&user=u
          postgres://a/d?sslpassword=hunter2&user=u        | postgres://a/d?sslpassword=*&user=u
          """)
  void areHiddenInBothSyntaxesAndKeptOutOfTheExport(String dsn, String shown) {
    Map<String, Object> keys = Map.of("dsn", dsn);
    assertThat(SecretKeys.hide(keys)).containsEntry("dsn", shown.replace("*", Redactor.HIDDEN));
    assertThat(SecretKeys.replace(keys, path -> "${DSN}"))
        .containsEntry("dsn", shown.equals(dsn) ? dsn : "${DSN}");
  }
}
