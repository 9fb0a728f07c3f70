package io.pgreflex.postgres;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/**
 * Ends TLS under a certificate of its own, and passes the bytes on over a second TLS connection.
 */
final class TlsProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  TlsProxy(TestPostgres server, Path keys, String password)
      throws IOException, GeneralSecurityException {
    KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
    own.init(KeyStore.getInstance(keys.toFile(), password.toCharArray()), password.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        own.getKeyManagers(), InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
    var unused =
        threads.submit(
            () -> {
              while (true) {
                relay(listener.accept(), server, context.getSocketFactory());
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  private void relay(Socket client, TestPostgres server, SSLSocketFactory tls) throws IOException {
    Socket upstream = new Socket(server.host(), server.port());
    // The SSLRequest and its answer.
    upstream.getOutputStream().write(client.getInputStream().readNBytes(8));
    client.getOutputStream().write(upstream.getInputStream().read());
    Socket front = tls.createSocket(client, null, true);
    Socket back = tls.createSocket(upstream, server.host(), server.port(), true);
    copy(front, back);
    copy(back, front);
  }

  private void copy(Socket from, Socket to) {
    var unused =
        threads.submit(
            () -> {
              try (to) {
                return from.getInputStream().transferTo(to.getOutputStream());
              }
            });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
