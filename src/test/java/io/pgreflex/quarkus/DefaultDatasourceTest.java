package io.pgreflex.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.postgres.ConnectionSettings;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultDatasourceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jdbc | jdbc:postgresql://a:1,b:2/shop?loggerLevel=OFF&currentSchema=x | postgres://a:1,b:2/shop | app | pw",
        "jdbc | jdbc:otel:postgresql://db/shop?user=u&password=a%26b+c&ssl=true | postgres://db/shop?sslmode=verify-full | u | a&b c",
        "jdbc | jdbc:postgresql://db/shop?ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory | postgres://db/shop?sslmode=require | app | pw",
        "jdbc | jdbc:postgresql:shop | postgres:///shop | app | pw",
        "reactive | vertx-reactive:postgresql://db:5/shop?sslmode=require | postgres://db:5/shop?sslmode=require | app | pw"
      })
  void itKeepsWhoConnectsAndHowSafely(
      String client, String url, String dsn, String user, String password) {
    assertThat(settings(client, url))
        .extracting(ConnectionSettings::dsn, ConnectionSettings::user, ConnectionSettings::password)
        .containsExactly(dsn, user, password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://db/shop?password=secret",
        "jdbc:postgresql:///shop?socketFactory=x.Y&password=secret"
      })
  void itRefusesWhatOnlyJdbcCanReach(String url) {
    assertThatThrownBy(() -> settings("jdbc", url))
        .hasMessageContaining("quarkus.pgreflex.dsn")
        .hasMessageNotContaining("secret");
  }

  private static ConnectionSettings settings(String client, String url) {
    Map<String, String> values =
        Map.of(
            "quarkus.datasource." + client + ".url",
            url,
            "quarkus.datasource.username",
            "app",
            "quarkus.datasource.password",
            "pw");
    return new DefaultDatasource(new SmallRyeConfigBuilder().withDefaultValues(values).build())
        .settings();
  }
}
