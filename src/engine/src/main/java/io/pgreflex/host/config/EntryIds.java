package io.pgreflex.host.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.yaml.ConfigSection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ids of a config's sources, queries and reactions, which share one name space. */
public final class EntryIds {
  private static final String PATTERN = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}";

  @JsonIgnoreProperties({
    "autoStart",
    "priorityQueueCapacity",
    "dispatchBufferCapacity",
    "dispatchMode"
  })
  record Id(String id) {
    Id {
      if (!id.matches(PATTERN)) {
        throw new BadSetting(
            "An id has up to 100 letters, digits, underscores, dots and dashes, and does not start with a dot or a dash.",
            "id");
      }
    }
  }

  /** The id that an entry's saved state may still be under. */
  record Rename(@Nullable String renamedFrom) {}

  private final Map<String, String> renames = new LinkedHashMap<>();
  private final Map<String, String> nouns = new LinkedHashMap<>();
  private final Map<ConfigSection, String> ids = new HashMap<>();

  /** Notes the id of each entry under a key, and returns the entries. */
  List<ConfigSection> declare(ConfigSection top, String key, String noun) {
    List<ConfigSection> sections = top.sections(key);
    sections.forEach(section -> declare(section, noun));
    return sections;
  }

  void declare(ConfigSection section, String noun) {
    String id = identify(section);
    if (id != null && !claim(id, noun)) {
      section.report("A %s already has the id %s.".formatted(nouns.get(id), id), "id");
    }
  }

  /** Reads an entry's id, and returns null if that is missing or wrong. */
  public @Nullable String identify(ConfigSection section) {
    DrasiKeys.checkAutoStart(section);
    Id given = section.bind(Id.class);
    if (given != null) {
      ids.put(section, given.id);
    }
    return of(section);
  }

  /** Reads an entry's {@code renamedFrom}, once all ids are known. */
  public void readRename(ConfigSection section) {
    Rename given = section.bind(Rename.class);
    String old = given == null ? null : given.renamedFrom;
    String id = of(section);
    if (old == null) {
      return;
    }
    if (id == null) {
      section.lacks("An entry with renamedFrom needs an id.", "id");
    } else if (!old.matches(PATTERN)) {
      section.report("renamedFrom must be the id that this entry had before.", "renamedFrom");
    } else if (nouns.containsKey(old)) {
      section.report(
          "A %s still has the id %s, so it is not clear whose its saved state is."
              .formatted(nouns.get(old), old),
          "renamedFrom");
    } else if (renames.containsValue(old) && !old.equals(renames.get(id))) {
      section.report("Another entry is renamed from %s too.".formatted(old), "renamedFrom");
    } else {
      renames.put(id, old);
    }
  }

  /** By each id that has {@code renamedFrom}, its value. */
  public Map<String, String> renames() {
    return renames;
  }

  /** Returns whether the id was free. */
  public boolean claim(String id, String noun) {
    return nouns.putIfAbsent(id, noun) == null;
  }

  /** Null if the entry's id is missing or wrong. */
  @Nullable String of(ConfigSection section) {
    return ids.get(section);
  }

  /** Checks that an id, if there is one, is that of a {@code noun}. */
  void refer(ConfigSection from, String noun, @Nullable String id, String... path) {
    if (id == null || noun.equals(nouns.get(id))) {
      return;
    }
    List<String> known =
        nouns.keySet().stream().filter(each -> noun.equals(nouns.get(each))).toList();
    from.report(
        nouns.containsKey(id)
            ? "%s is a %s, not a %s.".formatted(id, nouns.get(id), noun)
            : "No %s has this id. %s".formatted(noun, SpellingHints.hint(id, known)),
        path);
  }

  void referToAll(ConfigSection from, String noun, List<String> listed, String key) {
    for (int i = 0; i < listed.size(); i++) {
      if (listed.indexOf(listed.get(i)) < i) {
        from.report("This %s is listed twice.".formatted(noun), key, String.valueOf(i));
      } else {
        refer(from, noun, listed.get(i), key, String.valueOf(i));
      }
    }
  }

  /** The fault for a request that names an entry which the config lacks. */
  public static Fault unknown(String kind, String id, Stream<String> known) {
    return new Fault(
        Fault.Kind.CONFIG,
        "The config has no " + kind + " " + id + ".",
        "It has: " + known.distinct().collect(joining(", ")) + ".");
  }
}
