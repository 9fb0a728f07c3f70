package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TLS and authentication, against a server that has a role for each method. */
class LoginTest {
  private static final String TLS = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  private static final String SCRAM = "user=scram password=secret ";

  @TempDir static Path folder;
  private static TestPostgres server;

  @BeforeAll
  static void start() throws IOException {
    String request =
        "req -x509 -nodes -days 2 -subj /CN=%s -keyout %s.key -out %2$s.crt -newkey %s";
    String signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    String ec = "ec -pkeyopt ec_paramgen_curve:P-256";
    openssl(request.formatted("ca", "ca", ec));
    openssl(request.formatted("other", "other", ec));
    openssl(request.formatted("localhost", "server", ec) + signed);
    openssl(request.formatted("cert", "ec", ec) + signed);
    openssl(request.formatted("cert", "rsa", "rsa:2048") + signed);
    openssl(request.formatted("cert", "ed", "ed25519") + signed);
    server = TestPostgres.own();
    for (String file : List.of("server.crt", "server.key", "ca.crt")) {
      server.write(file, Files.readString(folder.resolve(file)));
    }
    server
        .admin()
        .sql(
            "CREATE USER scram PASSWORD 'secret'; CREATE USER cert; CREATE USER plain",
            "CREATE USER clear PASSWORD 'a:b\\c'",
            "SET password_encryption = md5; CREATE USER md5 PASSWORD 'secret'");
    server.write(
        "pg_hba.conf",
        """
        local     all postgres     trust
        host      all postgres all trust
        hostnossl all plain    all trust
        hostssl   all scram    all scram-sha-256
        hostssl   all md5      all md5
        hostssl   all clear    all password
        hostssl   all cert     all cert
        """);
    server.configure("ssl = on", "ssl_ca_file = 'ca.crt'");
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ssl=true, does not offer TLS",
    "requiressl=1, does not offer TLS",
    "sslrootcert=system, does not offer TLS",
    "channel_binding=require, does not offer TLS",
    "require_auth=scram-sha-256, authentication is none"
  })
  void whatAsksForMoreNeverGetsPlainText(String parameter, String reason) {
    var settings = ConnectionSettings.of(TestPostgres.shared().admin().dsn() + "?" + parameter);
    assertThatThrownBy(() -> Session.open(settings, "test")).hasMessageContaining(reason);
  }

  @Test
  void preferAndAllowTryTheOtherWayAndReportTheRealCause() {
    assertThat(ask("user=postgres", TLS)).isEqualTo("t");
    assertThat(ask("user=plain", TLS)).isEqualTo("f");
    assertThat(ask("user=postgres sslmode=allow", TLS)).isEqualTo("f");
    assertThat(ask(SCRAM + "sslmode=allow", TLS)).isEqualTo("t");
    assertRefused("user=scram password=wrong", "password authentication failed");
    assertRefused("user=scram password=wrong sslmode=allow", "password authentication failed");
    assertRefused("user=cert", "requires a valid client certificate");
    assertRefused("user=plain sslmode=require", "no pg_hba.conf entry");
  }

  @Test
  void theServerIsVerifiedUnderItsNameEvenWhenHostaddrIsGiven() throws IOException {
    String full = SCRAM + "hostaddr=127.0.0.1 sslmode=verify-full sslrootcert=@ca.crt ";
    assertThat(ask(full + "host=localhost", TLS)).isEqualTo("t");
    assertRefused(full + "host=db.invalid", "certificate is not accepted");
    assertThat(ask(full + "host=db.invalid sslmode=verify-ca", TLS)).isEqualTo("t");
    assertRefused(SCRAM + "sslrootcert=system", "certificate is not accepted");
    assertRefused(SCRAM + "sslmode=require sslrootcert=@other.crt", "certificate is not accepted");

    Files.writeString(folder.resolve("index"), "");
    Files.writeString(folder.resolve("ca.conf"), "[ca]\ndefault_ca=c\n[c]\ndatabase=index\n");
    String authority = "ca -config ca.conf -cert ca.crt -keyfile ca.key -md sha256 ";
    openssl(authority + "-gencrl -crldays 2 -out empty.crl");
    openssl(authority + "-revoke server.crt");
    openssl(authority + "-gencrl -crldays 2 -out 1234abcd.r0");
    assertThat(ask(full + "sslcrl=@empty.crl", TLS)).isEqualTo("t");
    assertRefused(full + "sslcrl=@1234abcd.r0", "revoked");
    assertRefused(full + "sslcrldir=@", "revoked");
  }

  @ParameterizedTest
  @CsvSource({
    "x, DNS:my_db, my_db, true",
    "x, DNS:*.shop.test, DB.shop.test, true",
    "x, IP:127.0.0.1, 127.0.0.1, true",
    "127.0.0.1, DNS:other.test, 127.0.0.1, true",
    "db.test, DNS:other.test, db.test, false",
    "x, DNS:*.shop.test, a.b.shop.test, false",
    "x, DNS:*.*.shop.test, a.b.shop.test, false",
    "x, DNS:d*.shop.test, db.shop.test, false"
  })
  void aHostIsMatchedAsLibpqDoes(String commonName, String alternative, String host, boolean fits)
      throws Exception {
    openssl(
        "req -x509 -key ec.key -subj /CN=%s -addext subjectAltName=%s -out named.crt"
            .formatted(commonName, alternative));
    openssl("pkcs12 -export -in named.crt -inkey ec.key -out named.p12 -passout pass:proxy");
    try (var proxy = new TlsProxy(server, folder.resolve("named.p12"), "proxy")) {
      String through =
          SCRAM
              + "hostaddr=127.0.0.1 channel_binding=disable sslmode=verify-full sslrootcert=@named.crt host=%s port=%d"
                  .formatted(host, proxy.port());
      if (fits) {
        assertThat(ask(through, TLS)).isEqualTo("t");
      } else {
        assertRefused(through, "it is not for the host");
      }
    }
  }

  @Test
  void aRootThatHasExpiredIsNotTrusted() throws IOException {
    openssl("x509 -in ca.crt -key ca.key -days -1 -out expired.crt");
    assertRefused(SCRAM + "sslmode=verify-ca sslrootcert=@expired.crt", "has expired");
  }

  @Test
  void theVersionAndTheNegotiationOfTlsCanBeChosen() {
    String version = TLS.replace("SELECT ssl", "SELECT version");
    assertThat(ask(SCRAM + "ssl_max_protocol_version=TLSv1.2", version)).isEqualTo("TLSv1.2");
    assertThat(ask(SCRAM + "ssl_min_protocol_version=TLSv1.3 sslsni=0", version))
        .isEqualTo("TLSv1.3");
    TestPostgres.assumeAtLeast(17);
    assertThat(ask(SCRAM + "sslmode=require sslnegotiation=direct", TLS)).isEqualTo("t");
  }

  @Test
  void channelBindingAndRequireAuthRefuseWeakerMethods() {
    assertThat(ask(SCRAM + "channel_binding=require require_auth=scram-sha-256", TLS))
        .isEqualTo("t");
    assertThat(ask("user=md5 password=secret require_auth=!password,!none", TLS)).isEqualTo("t");
    assertRefused("user=postgres channel_binding=require", "none without channel binding");
    assertRefused("user=md5 password=secret channel_binding=require", "md5 without channel");
    // A wrong password, which the server would have reported had it been sent.
    assertRefused("user=clear password=x channel_binding=require", "password without channel");
    assertRefused("user=clear password=x require_auth=md5,none", "authentication is password");
    assertRefused(SCRAM + "require_auth=!scram-sha-256", "authentication is scram-sha-256");
  }

  @Test
  void aBoundLoginFailsThroughAProxyThatHasAnotherCertificate() throws Exception {
    openssl("pkcs12 -export -in other.crt -inkey other.key -out other.p12 -passout pass:proxy");
    try (var proxy = new TlsProxy(server, folder.resolve("other.p12"), "proxy")) {
      String through = SCRAM + "host=127.0.0.1 sslmode=require port=" + proxy.port();
      assertRefused(through + " channel_binding=require", "channel binding check failed");
      assertThat(ask(through + " channel_binding=disable", TLS)).isEqualTo("t");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ed, pkey",
    "rsa, pkey",
    "rsa, pkey -traditional",
    "ec, pkey -traditional",
    "rsa, pkey -outform DER",
    "ec, pkcs8 -topk8 -nocrypt -outform DER",
    "rsa, pkey -aes256 -passout pass:sésame",
    "ec, pkey -des3 -passout pass:sesame",
    "rsa, pkey -traditional -aes256 -passout pass:sesame",
    "ec, pkey -traditional -des3 -passout pass:sesame",
    "rsa, pkcs8 -topk8 -v1 PBE-SHA1-3DES -outform DER -passout pass:sesame"
  })
  void aClientKeyIsReadInEveryUsualForm(String owner, String command) throws IOException {
    String password = command.contains("pass:") ? command.replaceFirst(".*pass:", "") : "";
    Files.writeString(folder.resolve("password"), password);
    openssl(command.replaceFirst("pass:.*", "file:password") + " -out key -in " + owner + ".key");
    String client = "user=cert sslcertmode=require sslkey=@key sslcert=@" + owner + ".crt";
    assertThat(ask(client + " sslpassword=" + password, "SELECT user")).isEqualTo("cert");
    if (!password.isEmpty()) {
      assertRefused(client, "cannot be decrypted");
      assertRefused(client + " sslpassword=wrong", "cannot be decrypted");
    }
  }

  @Test
  void aClientCertificateThatIsMissingOrUnusedIsReported() {
    assertRefused("user=postgres sslcert=@missing.crt", "missing.crt cannot be read");
    assertRefused(SCRAM + "sslcertmode=require", "took no client certificate");
    assertRefused(
        "user=cert sslcert=@ec.crt sslkey=@ec.key sslcertmode=disable", "requires a valid");
  }

  @Test
  void theFilesOfTheHomeFolderServeTheConfigButNotTheApi(@TempDir Path home) throws IOException {
    Path files = Files.createDirectory(home.resolve(".postgresql"));
    Files.copy(folder.resolve("ec.crt"), files.resolve("postgresql.crt"));
    Files.copy(folder.resolve("ec.key"), files.resolve("postgresql.key"));
    passwords(home.resolve(".pgpass"), "*:*:*:scram:secret", "rw-------");
    Map<String, String> variables = Map.of("HOME", home.toString());
    for (String user : List.of("user=cert", "user=scram")) {
      new ServerSelector(settings(user).endpoint(variables), "test", Map.of()).connect().close();
      Endpoint confined = settings(user).confine().endpoint(variables);
      assertThatThrownBy(() -> new ServerSelector(confined, "test", Map.of()).connect())
          .hasMessageMatching(".*(valid client certificate|asks for a password).*");
    }
  }

  @Test
  void thePasswordFileGivesItsFirstMatchingLineIfItIsPrivate() throws IOException {
    String lines =
        "#*:*:*:*:no\n*:1:*:*:no\n*:*:*:scram:no\n%s:%d:postgres:clear:a\\:b\\\\c\n*:*:*:*:no"
            .formatted(server.host(), server.port());
    passwords(folder.resolve("pass"), lines, "rw-------");
    assertThat(ask("user=clear passfile=@pass", "SELECT user")).isEqualTo("clear");
    passwords(folder.resolve("pass"), lines, "rw-r--r--");
    assertRefused("user=clear passfile=@pass", "chmod 600");
  }

  @Test
  void aUnixSocketNeedsNoTlsAndItsOwnerCanBeChecked() throws IOException {
    String sockets = server.admin().value("SHOW unix_socket_directories");
    Path socket = Path.of(sockets, ".s.PGSQL." + server.port());
    assumeTrue(Files.exists(socket), "the server's socket is in a container");
    String local = "user=postgres sslmode=require host=" + sockets + " requirepeer=";
    String big = "SELECT inet_client_addr() IS NULL, repeat('x', 3000000)";
    assertThat(ask(local + Files.getOwner(socket).getName(), big)).isEqualTo("t");
    assertRefused(local + "someone", "requirepeer is someone");
  }

  @Test
  void optionsAndTheApplicationNameReachTheServer() {
    String given =
        "user=postgres options='-c work_mem=7MB' application_name=mine keepalives_idle=30";
    String both = "SELECT current_setting('work_mem') || current_setting('application_name')";
    assertThat(ask(given, both)).isEqualTo("7MBmine");
  }

  /** An @ stands for the folder of the certificates. */
  private static ConnectionSettings settings(String keywords) {
    return ConnectionSettings.of(
        "host=%s port=%d dbname=postgres %s"
            .formatted(server.host(), server.port(), keywords.replace("@", folder + "/")));
  }

  private static String ask(String keywords, String query) {
    try (Session session = Session.open(settings(keywords), "test")) {
      return session.query(query).get(0).text(0);
    }
  }

  private static void assertRefused(String keywords, String reason) {
    assertThatThrownBy(() -> ask(keywords, TLS))
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.SETUP));
  }

  private static void passwords(Path file, String lines, String permissions) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(file, lines), PosixFilePermissions.fromString(permissions));
  }

  private static void openssl(String arguments) {
    String[] command = (Programs.require("openssl") + " " + arguments).split(" ", -1);
    Unchecked.run(
        () -> {
          Process process =
              new ProcessBuilder(command)
                  .directory(folder.toFile())
                  .redirectErrorStream(true)
                  .start();
          byte[] output = process.getInputStream().readAllBytes();
          assertThat(process.waitFor()).as(new String(output, UTF_8)).isZero();
        });
  }
}
