package io.pgreflex.source.outbox;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the source {@code postgres-outbox}.
 *
 * @param retention how long delivered events are kept, such as 7d, 12h, 30m or 0s
 */
@KindName("postgres-outbox")
public record OutboxSettings(
    @JsonUnwrapped ConnectionSettings connection,
    @Nullable Long streamId,
    @Nullable String retention,
    @Nullable Delivery delivery)
    implements SourceSettings {
  /** How the source learns of commits. AUTO uses replication if the server and role allow it. */
  public enum Delivery {
    AUTO,
    REPLICATION,
    TABLE
  }

  public OutboxSettings {
    if (retention != null && !retention.matches("\\d{1,5}[dhms]")) {
      throw new BadSetting(
          "retention must be a number with d, h, m or s after it, such as 7d.", "retention");
    }
  }

  @Override
  public Source create(String id) {
    return new OutboxSource(this, id);
  }

  @Override
  public int connectionsHeld() {
    return 2;
  }

  @Override
  public boolean listens() {
    return true;
  }

  @Override
  public List<String> tracked() {
    return List.of("stream " + stream());
  }

  public long stream() {
    return requireNonNullElse(streamId, 1L);
  }

  public static final class Provider implements KindProvider {}
}
