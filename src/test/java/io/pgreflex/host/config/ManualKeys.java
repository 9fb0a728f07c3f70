package io.pgreflex.host.config;

import io.pgreflex.format.FormatSettings;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.testkit.ManualPage;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.Link;
import org.commonmark.node.Node;

/**
 * What the manual's tables of keys say, as seen from one place in it.
 *
 * @param rows the nearest first
 */
record ManualKeys(List<Map<String, Node>> rows) implements ConfigSchema.Glossary {
  private static final Path DOCS = Path.of("docs");
  private static final ManualPage REFERENCE = ManualPage.of(DOCS.resolve("configuration.md"));

  // The records whose keys are described apart from the kinds that use them.
  private static final Map<Class<?>, ManualKeys> HOMES =
      Map.of(
          ConfigReader.Top.class, ManualKeys.at("configuration.md#top-level-keys"),
          ReactionOptions.class, ManualKeys.at("configuration.md#keys-of-every-reaction"),
          ConnectionSettings.class, ManualKeys.at("configuration.md#connections"),
          EntryIds.Id.class, ManualKeys.at("configuration.md#shared-keys"),
          EntryIds.Rename.class, ManualKeys.at("configuration.md#shared-keys"),
          FormatSettings.class, ManualKeys.at("formats.md"),
          QuerySettings.class, ManualKeys.at("queries.md"));

  /** Looks from a link's heading on, then at all of its page, and then at the shared keys. */
  static ManualKeys at(String link) {
    URI place = URI.create(link);
    ManualPage page = ManualPage.of(DOCS.resolve(place.getPath()));
    return new ManualKeys(
        Stream.of(page.rows(place.getFragment()), page.rows(null), REFERENCE.rows("shared-keys"))
            .flatMap(List::stream)
            .toList());
  }

  /**
   * @param noun the title of the table of kinds: Source or Reaction
   */
  static ManualKeys ofKind(String noun, String kind) {
    return REFERENCE.rows("kinds").stream()
        .filter(row -> row.containsKey(noun) && ManualPage.text(row.get(noun)).equals(kind))
        .flatMap(row -> ManualPage.find(row.get(noun), Link.class))
        .map(link -> at(link.getDestination()))
        .findFirst()
        .orElseThrow(() -> new AssertionError(REFERENCE + " does not list the kind " + kind));
  }

  @Override
  public ManualKeys within(Class<?> record) {
    return HOMES.getOrDefault(record, this);
  }

  @Override
  public Optional<String> meaning(String key) {
    return rows.stream().filter(row -> describes(row, key)).map(ManualKeys::sentences).findFirst();
  }

  /** The table of a workflow's steps has titles of its own, and shows each key with a value. */
  private static boolean describes(Map<String, Node> row, String key) {
    Node keys = row.getOrDefault("Key", row.get("Step"));
    return keys != null
        && !words(row).isEmpty()
        && ManualPage.find(keys, Code.class)
            .anyMatch(code -> (code.getLiteral() + ":").startsWith(key + ":"));
  }

  private static String words(Map<String, Node> row) {
    Node meaning = row.getOrDefault("Meaning", row.get("Effect"));
    return meaning == null ? "" : ManualPage.text(meaning);
  }

  private static String sentences(Map<String, Node> row) {
    String meaning = words(row).replaceFirst("(?<=[^.])$", ".");
    String fallback = row.containsKey("Default") ? ManualPage.text(row.get("Default")) : "";
    return fallback.matches("|none|.*required.*")
        ? meaning
        : meaning + " Default: " + fallback + ".";
  }
}
