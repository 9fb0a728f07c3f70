package io.pgreflex.reaction.valkey;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Destination;
import io.pgreflex.api.FileOnly;
import io.pgreflex.event.Hash;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
import io.pgreflex.template.SqlTemplate;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code valkey}.
 *
 * @param sslRootCert the authority to trust for rediss://, in place of the JVM's
 * @param prefix the start of all its keys. The reaction owns every key that starts so
 * @param key a template for the rest of a key
 * @param value a template for what to store. With neither this nor a query, the key is deleted
 * @param query a SQL template whose one value is stored
 * @param refill SQL that gives keys and values, to store whenever the cache has been cleared
 * @param dsn the database of {@code query} and {@code refill}
 * @param from the one table to follow, of a source that has several
 * @param stream the stream to append to, in place of a key
 */
@FormChoice(order = 8, title = "Valkey", summary = "Append to a stream")
@KindName("valkey")
public record ValkeySettings(
    @Input(label = "URL", placeholder = "redis://localhost:6379", widget = Widget.URL) @Destination
        String url,
    @Nullable Path sslRootCert,
    @Nullable String prefix,
    @Nullable String key,
    @Nullable String value,
    @Nullable String query,
    @Nullable String refill,
    @FileOnly @Destination @Nullable String dsn,
    @Nullable Integer ttlSeconds,
    @Nullable String from,
    @Input(label = "Stream", placeholder = "changes") @Nullable String stream,
    @Nullable Integer maxLength,
    @Nullable Integer timeoutMs)
    implements ReactionSettings {
  public ValkeySettings {
    BadSetting.requireBetween(ttlSeconds, 1, Integer.MAX_VALUE, "ttlSeconds");
    BadSetting.requireBetween(maxLength, 1, Integer.MAX_VALUE, "maxLength");
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
    if ((key == null) == (stream == null)) {
      throw new BadSetting("Give either key, for a cache, or stream.");
    }
  }

  @Override
  public Reaction create(Context context) {
    var server = new ValkeyServer(url, sslRootCert, ReactionSettings.timeout(timeoutMs));
    return stream != null ? appender(server, stream) : cache(server, context.options());
  }

  @Override
  public ReactionTarget target() {
    String server = Hash.hex(ReactionTarget.withoutSecrets(url));
    String database = dsn == null ? null : ConnectionSettings.of(dsn).address();
    return ReactionTarget.of(server, prefix, key, value, query, refill, database, from, stream);
  }

  /** Without the addresses, which may hold passwords. */
  @Override
  public String toString() {
    return "valkey " + requireNonNullElse(stream, String.valueOf(prefix));
  }

  private Reaction appender(ValkeyServer server, String name) {
    String clash = "a stream";
    refuse(prefix, "prefix", clash);
    refuse(query, "query", clash);
    refuse(refill, "refill", clash);
    refuse(dsn, "dsn", clash);
    refuse(ttlSeconds, "ttlSeconds", clash);
    refuse(from, "from", clash);
    TextTemplate entry = TextTemplate.ofSetting(requireNonNullElse(value, "{{after}}"), "value");
    return new StreamReaction(server, name, maxLength, entry);
  }

  private Reaction cache(ValkeyServer server, ReactionOptions options) {
    refuse(maxLength, "maxLength", "a key");
    if (query != null) {
      refuse(value, "value", "a query");
    }
    if (prefix == null || prefix.isEmpty()) {
      throw new BadSetting(
          "Give a prefix, such as \"orders:\". After a gap, every key that starts with it is deleted.",
          "key");
    }
    if (options.sinks() > 1) {
      throw new BadSetting(
          "A cache needs concurrency 1, or an older value could overwrite a newer one.", "key");
    }
    TextTemplate keys = TextTemplate.ofSetting(requireNonNull(key), "key");
    TextTemplate values = value == null ? null : TextTemplate.ofSetting(value, "value");
    var entries = new CacheEntries(prefix, keys, values, ttlSeconds);
    return new CacheReaction(server, entries, lookups(options.id()), from);
  }

  private @Nullable Supplier<CacheLookups> lookups(String id) {
    if (query == null && refill == null) {
      refuse(dsn, "dsn", "no query and no refill");
      return null;
    }
    if (dsn == null) {
      throw new BadSetting(
          "Give the dsn of the database to ask.", query != null ? "query" : "refill");
    }
    ConnectionSettings connection = ConnectionSettings.of(dsn);
    var database =
        new TargetDatabase(connection, new TargetDatabase.Options(timeoutMs, null, null, false));
    SqlTemplate lookup =
        query == null
            ? null
            : TemplateException.atSetting(() -> SqlTemplate.compile(query), "query");
    return () -> database.open(id, pooled -> CacheLookups.checked(pooled, lookup, refill));
  }

  private static void refuse(@Nullable Object given, String key, String clash) {
    if (given != null) {
      throw new BadSetting(key + " has no use with " + clash + ".", key);
    }
  }

  public static final class Provider implements KindProvider {}
}
