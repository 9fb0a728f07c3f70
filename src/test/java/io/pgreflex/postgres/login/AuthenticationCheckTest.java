package io.pgreflex.postgres.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.Unchecked;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What no real server does: it starts SCRAM, and lets us in without knowing the password. */
class AuthenticationCheckTest {
  @ParameterizedTest
  @CsvSource({"no proof, did not prove", "wrong proof, did not prove", "no verdict, skipped"})
  void aServerThatDoesNotKnowThePasswordIsRefused(String flaw, String reason) throws IOException {
    try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(() -> Unchecked.run(() -> serve(listener, flaw))).start();
      String dsn = "host=127.0.0.1 sslmode=disable password=secret port=" + listener.getLocalPort();
      assertThatThrownBy(() -> Session.openForReplication(ConnectionSettings.of(dsn), "test"))
          .isInstanceOf(Fault.class)
          .hasMessageContaining(reason);
    }
  }

  private static void serve(ServerSocket listener, String flaw) throws IOException {
    try (Socket client = listener.accept()) {
      var in = new DataInputStream(client.getInputStream());
      in.skipNBytes(in.readInt() - Integer.BYTES);
      client.getOutputStream().write(request(10, "SCRAM-SHA-256\0\0"));
      String nonce = answer(in).replaceFirst("(?s).*?,r=", "");
      client.getOutputStream().write(request(11, "r=" + nonce + "x,s=c2FsdA==,i=4096"));
      var unused = answer(in);
      ByteBuffer rest = ByteBuffer.allocate(200);
      if (flaw.equals("wrong proof")) {
        rest.put(request(12, "v=" + "A".repeat(43) + "="));
      }
      if (!flaw.equals("no verdict")) {
        rest.put(request(0, ""));
      }
      rest.put(message('S', "client_encoding\0UTF8\0")).put(message('Z', "I"));
      client.getOutputStream().write(rest.array(), 0, rest.position());
      in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static String answer(DataInputStream in) throws IOException {
    in.skipNBytes(1);
    return new String(in.readNBytes(in.readInt() - Integer.BYTES), UTF_8);
  }

  private static byte[] request(int code, String data) {
    return message('R', "\0\0\0" + (char) code + data);
  }

  private static byte[] message(char type, String body) {
    int length = Integer.BYTES + body.length();
    return ByteBuffer.allocate(1 + length)
        .put((byte) type)
        .putInt(length)
        .put(body.getBytes(UTF_8))
        .array();
  }
}
