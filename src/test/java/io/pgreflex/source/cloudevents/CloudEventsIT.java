package io.pgreflex.source.cloudevents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.pipeline.Rejection;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.Samples;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CloudEventsIT {
  @Test
  void thePackagedHostTakesEventsOnItsOwnPortWithTheSourcesTokenAlone() throws Rejection {
    String token = "s".repeat(16);
    String admin = "a".repeat(16);
    int port = Ports.free();
    String sender =
        "kind: http, format: cloudevents, typed: true, baseUrl: 'http://127.0.0.1:%d/events/in', token: "
            .formatted(port);
    String config =
        """
        adminToken: %s
        sources: [{kind: cloudevents, id: in, token: %s}]
        reactions: [{kind: log, id: it, sources: [in]}]
        """
            .formatted(admin, token);
    try (HostProcess host = HostProcess.run(config, Map.of("PORT", "" + port))) {
      host.awaitReady();

      assertThatThrownBy(() -> Samples.write(sender + admin, Samples.item(1, "refused")))
          .hasMessageContaining("401");
      Samples.write(sender + token, Samples.item(2, "accepted"));

      host.awaitOutput("accepted");
      assertThat(host.terminate().exitCode()).isZero();
    }
  }
}
