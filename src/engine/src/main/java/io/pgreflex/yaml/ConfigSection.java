package io.pgreflex.yaml;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * One mapping of a config. Several records may each take their keys from it, and a key that none of
 * them took is a mistake. A mistake is recorded and gives a null result. Only a {@code FileOnly}
 * key from the API throws.
 */
public final class ConfigSection {
  private final ConfigFile file;
  private final MappingNode node;
  private final Map<String, NodeTuple> entries;
  private final Set<String> known = new LinkedHashSet<>();
  private final Set<String> missing = new LinkedHashSet<>();
  private final Set<String> ignored = new HashSet<>();
  private final List<ConfigSection> children = new ArrayList<>();
  // Mistakes of the whole mapping wait for finish(), since a misspelt key may be their cause.
  private final List<String> deferredMistakes = new ArrayList<>();
  private final Map<String, List<ConfigSection>> included = new HashMap<>();
  private boolean checksKeys = true;
  private @Nullable Record preset;

  ConfigSection(ConfigFile file, MappingNode node) {
    this.file = file;
    this.node = node;
    this.entries = MappingEntries.of(node, file);
  }

  /** Builds a record from the keys that its components name. */
  public <T extends Record> @Nullable T bind(Class<T> type) {
    return type.cast(RecordBinder.bind(type, this));
  }

  /** The value of a key that is otherwise ignored, or null if it is left out or wrong. */
  public <T> @Nullable T peek(String key, Class<T> type) {
    return has(key)
        ? type.cast(new ValueBinder(file, key).read(find(List.of(key)), type, false))
        : null;
  }

  /** Makes later bindings of this type give this value, and read no keys. */
  public void preset(Record value) {
    preset = value;
  }

  /** The whole mapping as it is written, with the variables not filled in. */
  public Map<String, Object> text() {
    Map<String, Object> text = PlainYaml.members(node, file, PlainYaml::plain);
    included.forEach(
        (key, sections) -> {
          List<Object> all =
              new ArrayList<>(text.get(key) instanceof List<?> own ? own : List.of());
          sections.forEach(section -> all.add(section.text()));
          text.put(key, all);
        });
    return text;
  }

  /**
   * Adds a mapping to the list under a key. If the list has one with the same id, that gets the
   * keys which it lacks. Values are taken as they are.
   *
   * @param place what its mistakes start with
   */
  public void include(String key, String place, Map<String, Object> keys) {
    ConfigSection section = file.include(place, keys);
    MappingNode own = listed(key, String.valueOf(keys.get("id")));
    if (own == null) {
      included.computeIfAbsent(key, none -> new ArrayList<>()).add(section);
    } else {
      section.entries.keySet().removeAll(MappingEntries.of(own, file).keySet());
      own.getValue().addAll(section.entries.values());
    }
  }

  /** Whether the file itself lists a mapping with this id under a key. */
  public boolean lists(String key, String id) {
    return listed(key, id) != null;
  }

  private @Nullable MappingNode listed(String key, String id) {
    for (int i = 0;
        find(List.of(key)) instanceof SequenceNode list && i < list.getValue().size();
        i++) {
      if (find(List.of(key, String.valueOf(i), "id")) instanceof ScalarNode found
          && found.getValue().equals(id)) {
        return list.getValue().get(i) instanceof MappingNode mapping ? mapping : null;
      }
    }
    return null;
  }

  /** The mappings listed under a key, for a caller that chooses their records one by one. */
  public List<ConfigSection> sections(String key) {
    List<ConfigSection> sections = new ArrayList<>();
    if (take(List.of(key), Node.class, false) instanceof Node value) {
      for (Node item : value instanceof SequenceNode list ? list.getValue() : List.of(value)) {
        if (value instanceof SequenceNode && item instanceof MappingNode mapping) {
          sections.add(new ConfigSection(file, mapping));
        } else {
          file.report(item, key + " must be a list of mappings, each after a dash.");
        }
      }
    }
    sections.addAll(included.getOrDefault(key, List.of()));
    children.addAll(sections);
    return sections;
  }

  /** Runs work that may throw a {@link BadSetting} whose path starts here. */
  public <T> @Nullable T attempt(Supplier<T> work) {
    try {
      return work.get();
    } catch (BadSetting e) {
      Node place = find(e.path());
      // A wrong value counts as left out, and a second message about that would only mislead.
      if (!file.hasMistakeIn(place)) {
        String message = String.valueOf(e.getMessage());
        if (place.equals(node)) {
          deferredMistakes.add(message);
        } else {
          file.report(place, message);
        }
      }
      return null;
    }
  }

  /** Reports a mistake at the value that this path of keys, or list indexes, leads to. */
  public void report(String message, String... path) {
    file.report(find(List.of(path)), message);
  }

  /** Reports that one of these keys is needed, unless one is there and misspelt or wrong. */
  public void lacks(String message, String... keys) {
    List<String> wanted = List.of(keys);
    boolean tried =
        entries.keySet().stream()
            .filter(key -> SpellingHints.closest(key, wanted).isPresent())
            .anyMatch(key -> !wanted.contains(key) || file.hasMistakeIn(find(List.of(key))));
    if (!tried) {
      report(message);
    }
  }

  /** For a mapping of unknown kind, whose other keys cannot be judged. */
  public void acceptOtherKeys() {
    checksKeys = false;
  }

  /** The value of the key that has these spellings, or null if it is left out or wrong. */
  @Nullable Object take(List<String> spellings, Type type, boolean required) {
    known.addAll(spellings);
    List<String> given = spellings.stream().filter(this::has).toList();
    if (given.isEmpty()) {
      if (required) {
        missing.add(spellings.get(0));
      }
      return null;
    }
    String key = given.get(0);
    if (given.size() > 1) {
      report("Give either %s or %s, not both.".formatted(key, given.get(1)), given.get(1));
    }
    return new ValueBinder(file, key).read(find(List.of(key)), type, required);
  }

  public boolean isFromApi() {
    return file.isFromApi();
  }

  public ConfigFolder folder() {
    return new ConfigFolder(file.folder());
  }

  @Nullable Record presetOf(Class<?> type) {
    return type.isInstance(preset) ? preset : null;
  }

  void ignore(String... keys) {
    ignored.addAll(List.of(keys));
  }

  /** Reports the keys that are missing, and those that no record has read. */
  void finish() {
    children.forEach(ConfigSection::finish);
    entries.forEach(this::checkKey);
    deferredMistakes.forEach(this::report);
    missing.forEach(key -> report("The key " + key + " is required, with a value.", key));
  }

  private void checkKey(String key, NodeTuple entry) {
    if (known.contains(key) || key.startsWith("x-")) {
      return;
    }
    if (ignored.contains(key)) {
      file.ignore(key);
    } else if (checksKeys) {
      Optional<String> meant = SpellingHints.closest(key, known);
      if (meant.isPresent()) {
        missing.remove(meant.get());
        deferredMistakes.clear();
      }
      String hint = SpellingHints.hint(key, known);
      file.report(entry.getKeyNode(), MappingEntries.name(entry) + " is not known here. " + hint);
    }
  }

  /** Whether the key is there, with a value. */
  public boolean has(String key) {
    NodeTuple entry = entries.get(key);
    return entry != null && !ValueBinder.isAbsent(entry.getValueNode());
  }

  /** Follows a path as far as the file has it. */
  private Node find(List<String> path) {
    Node place = node;
    for (String step : path) {
      Node next = null;
      if (place instanceof MappingNode mapping) {
        NodeTuple entry = MappingEntries.of(mapping, file).get(step);
        next = entry == null ? null : entry.getValueNode();
      } else if (place instanceof SequenceNode list && step.matches("\\d{1,9}")) {
        next = list.getValue().stream().skip(Integer.parseInt(step)).findFirst().orElse(null);
      }
      if (next == null) {
        break;
      }
      place = next;
    }
    return place;
  }
}
