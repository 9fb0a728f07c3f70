package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate, made by the JDK's keytool, with its key in PEM. */
public record TestCertificate(Path file, String privateKey) {
  private static final String PASSWORD = "throwaway";

  /** For the name localhost and the address 127.0.0.2, and so not for 127.0.0.1. */
  public static TestCertificate forLoopback() {
    return Unchecked.get(
        () -> {
          Path directory = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "tls");
          Path keys = directory.resolve("keys.p12");
          List<String> command = new ArrayList<>();
          command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
          command.addAll(List.of("-genkeypair", "-alias", "server", "-keyalg", "RSA"));
          command.addAll(List.of("-dname", "CN=test", "-ext", "san=dns:localhost,ip:127.0.0.2"));
          command.addAll(List.of("-keystore", keys.toString(), "-storepass", PASSWORD));
          assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
          KeyStore store = KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray());
          String certificate = pem("CERTIFICATE", store.getCertificate("server").getEncoded());
          return new TestCertificate(
              Files.writeString(directory.resolve("root.crt"), certificate),
              pem("PRIVATE KEY", store.getKey("server", PASSWORD.toCharArray()).getEncoded()));
        });
  }

  private static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
  }
}
