package io.pgreflex.host.definition;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.store.DefinitionStore;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsInUrlsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          baseUrl | https://example.com/hook?pass=hunter
          baseUrl | https://example.com/hook?format=json&k=hunter&z=hunter
          baseUrl | HTTPS://example.com/hook?hunter
          baseUrl | https://example.com/hook#hunter
          baseUrl | https://example.com/hook;session=hunter
          baseUrl | https://hunter@example.com/hook
          baseUrl | https://example.com/bot123456:AAE-hunter_hunter/sendMessage
          baseUrl | https://example.com/services/XhunterYhunterZhunterAbc
          baseUrl | ${HOOK:-https://example.com/hook?pw=hunter}
          url     | /orders/{{after.id}}?id={{after.id}}&pwd=hunter
          url     | /0123456789hunter0123456789/{{after.id}}
          url     | REDIS://hunter@cache
          body    | {"api_key": "hunter", "id": {{after.id}} }
          body    | id={{after.id}}&token=hunter
          dsn     | postgres://app@db/shop?pass=hunter
          apiKey  | hunter
          sasl.oauthbearer.token.endpoint.url | https://example.com/token?cs=hunter
          """)
  void aSecretIsNeitherShownNorExportedAndSurvivesAnEdit(String key, String value) {
    Map<String, Object> keys = Map.of(key, value);
    Map<String, Object> shown = SecretKeys.hide(keys);
    assertThat(shown.toString()).doesNotContain("hunter");
    assertThat(SecretKeys.replace(keys, path -> "${IT}")).containsEntry(key, "${IT}");
    assertThat(
            SecretKeys.keep(new Definition(DefinitionCategory.REACTION, "it", shown), keys).keys())
        .isEqualTo(keys);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          baseUrl | https://orders-service-1.internal.example.com:8443/v1/orders?format=json&wait=true
          baseUrl | https://example.com/hook?pass=${PASS}
          url     | /orders/{{after.id}}?customer={{after.customer}}
          body    | {"key": "{{after.id}}", "text": "hello"}
          dsn     | postgres://app@db/shop?sslmode=require&application_name=x
          """)
  void whatIsNoSecretStaysReadable(String key, String value) {
    assertThat(SecretKeys.hide(Map.of(key, value))).containsEntry(key, value);
  }

  @Test
  void whatAnEarlierReleaseStoredInClearIsHiddenAndStillOpens() {
    String url = "https://example.com/hook?pass=hunter";
    DefinitionStore.Item item =
        new DefinitionStore.Item("it", "REACTION", "{\"baseUrl\":\"" + url + "\"}", null);
    assertThat(DefinitionCipher.shown(item).keys().toString()).doesNotContain("hunter");
    assertThat(new DefinitionCipher(null).open(item).keys()).containsEntry("baseUrl", url);
  }
}
