package io.pgreflex.reaction.http;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.TemplateException;
import io.pgreflex.trace.Traces;
import io.vertx.core.http.HttpClient;
import java.util.ArrayList;
import java.util.List;

/** Sends one request at a time. A batch holds the events at hand, and never waits for more. */
record HttpSink(RequestFactory requests, WebhookClient webhook, int batchSize, HttpClient client)
    implements Sink {
  private static final int MAX_BATCH_BYTES = 1 << 20;

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    Pending pending = new Pending(events);
    for (int i = 0; i < events.size(); i++) {
      List<WebhookRequest> next;
      try {
        next = requests.of(events.get(i));
      } catch (TemplateException | Fault e) {
        pending.send();
        throw Rejection.passOver(i, requireNonNull(e.getMessage()));
      }
      for (WebhookRequest request : next) {
        pending.add(i, request);
      }
    }
    pending.send();
  }

  @Override
  public void close() {
    var unused = client.close();
  }

  /** The requests that will be sent as one batch. They belong to the events in [from, to). */
  private final class Pending {
    private final List<Event> events;
    private final List<WebhookRequest> parts = new ArrayList<>();
    private int from;
    private int to;
    private long bytes;

    Pending(List<Event> events) {
      this.events = events;
    }

    void add(int index, WebhookRequest request) throws Rejection {
      if (!parts.isEmpty() && !fits(request)) {
        send();
      }
      if (parts.isEmpty()) {
        from = index;
        bytes = 0;
      }
      parts.add(request);
      to = index + 1;
      bytes += request.body().length() + 1;
    }

    void send() throws Rejection {
      if (parts.isEmpty()) {
        return;
      }
      WebhookRequest.Head head = parts.get(0).head();
      WebhookRequest request =
          batchSize > 1 && head.canBatch() ? WebhookRequest.batch(parts) : parts.get(0);
      parts.clear();
      WebhookResponse response;
      try {
        response = webhook.send(client, request, Traces.current().headers(events.get(from)));
      } catch (Fault outage) {
        throw new PartialWrite(events.get(from), outage);
      }
      if (response.isSuccess()) {
        return;
      }
      Fault failure = response.failure(head);
      if (failure.kind() != Fault.Kind.DATA) {
        // The response's body is left out, since the public readiness probe shows an outage.
        throw new PartialWrite(events.get(from), failure);
      }
      String reason = requests.redactor().reason(response.body(), head);
      throw Rejection.ofAll(from, to, response.describe(head, reason));
    }

    private boolean fits(WebhookRequest request) {
      return parts.size() < batchSize
          && bytes + request.body().length() < MAX_BATCH_BYTES
          && request.head().canBatch()
          && request.head().equals(parts.get(0).head());
    }
  }
}
