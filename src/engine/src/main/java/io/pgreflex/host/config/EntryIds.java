package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.query.SourceRef;
import io.pgreflex.yaml.ConfigSection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ids of a config's sources, queries and reactions, which share one name space. */
public final class EntryIds {
  static final String PATTERN = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}";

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
  private final Map<String, String> categories = new LinkedHashMap<>();
  private final Map<ConfigSection, String> ids = new HashMap<>();

  /** Notes the id of each entry under a key, and returns the entries. */
  List<ConfigSection> declare(ConfigSection top, String key, String category) {
    List<ConfigSection> sections = top.sections(key);
    sections.forEach(section -> declare(section, category));
    return sections;
  }

  void declare(ConfigSection section, String category) {
    String id = identify(section);
    if (id != null && !claim(id, category)) {
      section.report("A %s already has the id %s.".formatted(categories.get(id), id), "id");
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
    } else if (categories.containsKey(old)) {
      section.report(
          "A %s still has the id %s, so it is not clear whose its saved state is."
              .formatted(categories.get(old), old),
          "renamedFrom");
    } else if (renames.containsValue(old) && !old.equals(renames.get(id))) {
      section.report("Another entry is renamed from %s too.".formatted(old), "renamedFrom");
    } else {
      renames.put(id, old);
    }
  }

  /** Without {@code state}, a query keeps its state in the database of its first source by id. */
  void checkRenamedSources(ConfigSection query) {
    List<SourceRef> reads = requireNonNull(query.bind(ConfigReader.Reads.class)).sources();
    List<String> sources = reads.stream().map(SourceRef::sourceId).toList();
    var before = sources.stream().min(Comparator.comparing(id -> renames.getOrDefault(id, id)));
    if (!before.equals(sources.stream().sorted().findFirst())) {
      query.report(
          "Its state is in the database of the source whose id sorts first, and the rename would change that. Choose ids that keep %s first."
              .formatted(before.orElseThrow()),
          "sources");
    }
  }

  /** The old id of each entry that has {@code renamedFrom}, by its new id. */
  public Map<String, String> renames() {
    return renames;
  }

  /** Returns whether the id was free. */
  public boolean claim(String id, String category) {
    return categories.putIfAbsent(id, category) == null;
  }

  /** Null if the entry's id is missing or wrong. */
  @Nullable String of(ConfigSection section) {
    return ids.get(section);
  }

  /** Checks that an id, if there is one, is that of a {@code category}. */
  void refer(ConfigSection from, String category, @Nullable String id, String... path) {
    if (id == null || category.equals(categories.get(id))) {
      return;
    }
    List<String> known =
        categories.keySet().stream().filter(each -> category.equals(categories.get(each))).toList();
    from.report(
        categories.containsKey(id)
            ? "%s is a %s, not a %s.".formatted(id, categories.get(id), category)
            : "No %s has this id. %s".formatted(category, SpellingHints.hint(id, known)),
        path);
  }

  void referToAll(ConfigSection from, String category, List<String> listed, String key) {
    for (int i = 0; i < listed.size(); i++) {
      if (listed.indexOf(listed.get(i)) < i) {
        from.report("This %s is listed twice.".formatted(category), key, String.valueOf(i));
      } else {
        refer(from, category, listed.get(i), key, String.valueOf(i));
      }
    }
  }

  /** The fault for a request that names an entry which the config lacks. */
  public static Fault unknown(String kind, String id, Stream<String> known) {
    return Fault.config(
        "The config has no " + kind + " " + id + ".",
        "It has: " + known.distinct().collect(joining(", ")) + ".");
  }
}
