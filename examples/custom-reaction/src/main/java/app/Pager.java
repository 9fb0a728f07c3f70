package app;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Description;
import io.pgreflex.api.Outage;
import io.pgreflex.api.ReactionKind;
import io.pgreflex.api.Secret;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.jspecify.annotations.Nullable;

/** The kind of reaction "pager", which raises an alert for each change. */
public class Pager implements ReactionKind<Pager.Settings> {
  public enum Urgency {
    LOW,
    HIGH
  }

  public record Settings(
      @Description("The URL that takes alerts.") String endpoint,
      @Description("The key of the team to page.") @Secret String routing,
      @Description("Default: low.") @Nullable Urgency urgency) {
    public Settings {
      if (!endpoint.matches("https?://\\S+")) {
        throw new IllegalArgumentException("endpoint must start with http:// or https://.");
      }
    }
  }

  @Override
  public String name() {
    return "pager";
  }

  @Override
  public Class<Settings> settings() {
    return Settings.class;
  }

  @Override
  public ChangeHandler open(Settings settings) {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    return change -> {
      int status;
      try {
        status = client.send(alert(settings, change), BodyHandlers.discarding()).statusCode();
      } catch (IOException e) {
        throw new Outage("The pager cannot be reached.", e); // The changes wait.
      }
      if (status >= 500) {
        throw new Outage("The pager answers " + status + ".");
      } else if (status >= 300) {
        throw new IOException("The pager answers " + status + "."); // Retried, then a dead letter.
      }
    };
  }

  private static HttpRequest alert(Settings settings, Change change) {
    return HttpRequest.newBuilder(URI.create(settings.endpoint()))
        .header("Routing-Key", settings.routing())
        .header("Urgency", settings.urgency() == Urgency.HIGH ? "high" : "low")
        .header("Idempotency-Key", change.id()) // A change may come again after a crash.
        .POST(HttpRequest.BodyPublishers.ofString(change.row().toJson()))
        .build();
  }
}
