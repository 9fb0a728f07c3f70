package io.pgreflex.postgres.dsn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DsnTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          postgres://u@a,b:6000,[::1]:7/d                    | u@a:5432,b:6000,[::1]:7/d |
          postgres:///d?host=a,b&port=6000&user=u            | u@a:6000,b:6000/d         |
          postgres://u@%2Frun%2Fpg:6000/d                    | u@/run/pg:6000/d          |
          postgres://a:6000/d?user=u@srv&password=p@ss       | u@srv@a:6000/d            | p@ss
          postgres://u:p@a:6000/d?application_name=x@b       | u@a:6000/d                | p
          postgres://u@srv:p@ss:w/r?d+%@my_db/d%20b          | u@srv@my_db:5432/d b      | p@ss:w/r?d+%
          postgres://u@a/d?port=1&port=2                     | u@a:2/d                   |
          host=a,b port=1,2 user = u dbname='d b' password=  | u@a:1,b:2/d b             |
          user=u password='it\\'s \\\\ x'dbname=d\\ b host='' | u@localhost:5432/d b      | it's \\ x
          hostaddr=127.0.0.1,::1 user=u password=a=b&c       | u@127.0.0.1:5432,[::1]:5432/u | a=b&c
          """)
  void readsBothSyntaxes(String dsn, String shown, String password) {
    Endpoint endpoint = ConnectionSettings.of(dsn).endpoint(Map.of());
    assertThat(endpoint).hasToString(shown);
    assertThat(endpoint.get(LibpqKeyword.PASSWORD).orElse(null)).isEqualTo(password);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          postgres://u:hunter2@a/d?ssl_mode=verify-full      | ssl_mode, which libpq does not know. Did you mean sslmode?
          postgres://u:hunter2@a/my@db                       | read in two ways
          postgres://u:hunter2@a/d?schema=public             | the parameter schema
          password=hunter2 sslmod=require                    | Did you mean sslmode?
          password=my hunter2=x                              | may be part of a password
          user= password=hunter2                             | within another value
          user=a;Password=hunter2                            | within another value
          password=my hunter2                                | single quotes
          password='hunter2                                  | not closed
          postgres://a/d?password=my&hunter2=x               | may be part of a password
          postgres://a/d?password=my&hunter2                 | %26
          postgres://u:p@ss?hunter2=x@a/d                    | may be part of a password
          sslmode=x password=hunter2                         | sslmode must be one of
          postgres://a/d?sslmode=                            | sslmode must be one of
          postgres://a/d?ssl=false                           | Use sslmode
          postgres://a/d?ssl=true&sslmode=disable            | Keep one
          postgres://a/d?sslrootcert=system&sslmode=require  | needs sslmode=verify-full
          channel_binding=require sslmode=disable            | need TLS
          sslnegotiation=direct sslmode=prefer               | needs sslmode=require
          gssencmode=require                                 | no GSSAPI
          oauth_client_secret=hunter2                        | oauth_client_secret must be left out
          replication=database                               | replication must be left out
          tcp_user_timeout=1000                              | tcp_user_timeout must be 0
          client_encoding=LATIN1                             | must be UTF8
          require_auth=md5,!password                         | require_auth must be
          target_session_attrs=master                        | prefer-standby
          host=a,b,c port=1,2                                | 2 ports for 3 hosts
          host=a,b hostaddr=127.0.0.1                        | same length
          postgres://a:70000/d                               | 65535
          postgres://a/d?options=x%00user%00postgres         | zero byte
          """)
  void refusesWhatItDoesNotHonourWithoutQuotingASecret(String dsn, String reason) {
    assertThatThrownBy(() -> ConnectionSettings.of(dsn))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "host=/tmp",
        "host=a,/tmp",
        "host='a, /tmp'",
        "postgres://a,%2Ftmp/d",
        "postgres://a/d?host=/tmp",
        "passfile=x",
        "service=x",
        "sslcert=x",
        "sslkey=x",
        "sslrootcert=x",
        "sslcrl=x",
        "sslcrldir=x"
      })
  void settingsFromTheApiNameNoFileOrSocket(String dsn) {
    assertThatThrownBy(ConnectionSettings.of(dsn)::confine)
        .hasMessageContaining("Only the config file");
  }

  @Test
  void theDsnWinsOverItsServiceWhichWinsOverTheVariables(@TempDir Path home) throws IOException {
    Files.writeString(
        home.resolve(".pg_service.conf"),
        "[other]\nhost=x\n\n[shop]\n# ours\nhost=db\nport=1\nuser=ann\n[typo]\nssl_mode=require\n");
    var variables =
        Map.of("HOME", "" + home, "PGHOST", "y", "PGDATABASE", "d", "PGSERVICE", "shop");
    assertThat(ConnectionSettings.of("port=2").endpoint(variables)).hasToString("ann@db:2/d");
    assertThatThrownBy(() -> ConnectionSettings.of("service=typo").endpoint(variables))
        .hasMessageContainingAll(".pg_service.conf:10", "Did you mean sslmode");
    assertThatThrownBy(() -> ConnectionSettings.of("service=none").endpoint(variables))
        .hasMessageContaining("The service none: It is not defined");
  }

  @Test
  void aVariableThatIsNotHonouredIsRefusedByName() {
    var settings = ConnectionSettings.of("host=a");
    assertThatThrownBy(() -> settings.endpoint(Map.of("PGGSSENCMODE", "require")))
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.CONFIG))
        .hasMessageContaining("PGGSSENCMODE");
  }

  @Test
  void endpointsAreEqualHoweverTheyAreWrittenUnlessOneIsConfined() {
    ConnectionSettings uri = ConnectionSettings.of("postgres://u@a/d?ssl=true");
    Endpoint pairs =
        ConnectionSettings.of("dbname=d user=u host=a port=5432 sslmode=require")
            .endpoint(Map.of());
    assertThat(uri.endpoint(Map.of())).isEqualTo(pairs).hasSameHashCodeAs(pairs);
    assertThat(uri.confine().endpoint(Map.of())).isNotEqualTo(pairs);
  }
}
