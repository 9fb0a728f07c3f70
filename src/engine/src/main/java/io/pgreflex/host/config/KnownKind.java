package io.pgreflex.host.config;

import io.pgreflex.api.Destination;
import io.pgreflex.api.ReactionKind;
import io.pgreflex.fault.Redactor;
import io.pgreflex.pipeline.KindSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.handler.CustomSettings;
import io.pgreflex.yaml.ConfigSection;
import io.pgreflex.yaml.SettingsKey;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code kind} that a config may name.
 *
 * @param settings the record that holds its keys
 * @param custom null unless it comes through the public API
 */
public record KnownKind(
    String name, Class<? extends Record> settings, @Nullable ReactionKind<?> custom) {
  public List<SettingsKey> keys() {
    return SettingsKey.allOf(settings);
  }

  /** Whether the kind has the keys of a connection. */
  public boolean takesConnection() {
    return Stream.of(settings.getRecordComponents())
        .anyMatch(part -> part.getType() == ConnectionSettings.class);
  }

  /** The keys that say where its secrets are sent. */
  public List<String> destinationKeys() {
    List<SettingsKey> marked = keys().stream().filter(key -> key.has(Destination.class)).toList();
    return (custom != null && marked.isEmpty() ? keys() : marked)
        .stream().flatMap(key -> key.spellings().stream()).toList();
  }

  /** All the records that {@link #bind} reads. */
  List<Class<?>> records() {
    return custom == null ? List.of(settings) : List.of(settings, CustomSettings.Keys.class);
  }

  /** Returns null after a mistake. */
  @Nullable KindSettings bind(ConfigSection section) {
    KindSettings bound =
        custom == null ? (KindSettings) section.bind(settings) : bind(custom, section);
    if (bound != null && section.isFromApi()) {
      bound.checkFromApi(section.text());
    }
    return bound;
  }

  private static <S extends Record> @Nullable KindSettings bind(
      ReactionKind<S> kind, ConfigSection section) {
    S own = section.bind(kind.settings());
    CustomSettings.Keys keys = section.bind(CustomSettings.Keys.class);
    Redactor secrets = new Redactor(SettingsKey.secretsIn(own, false).toList());
    return own == null || keys == null ? null : new CustomSettings<>(kind, own, keys, secrets);
  }
}
