package io.pgreflex.host.definition;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.ConfigReader;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.host.config.KnownKind;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.yaml.ConfigSection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adds stored definitions to the file's, one by one, so that a wrong one harms no other. */
final class DefinitionMerger {
  record ConnectionName(@Nullable String connection) {}

  private final HostConfig file;
  private final EntryIds ids = new EntryIds();
  private final ConfigReader configReader;
  private final Map<String, ConnectionSettings> connections = new LinkedHashMap<>();
  private final Set<@Nullable String> errorHandlers = new HashSet<>();
  private final List<ConfiguredSource> sources;
  private final List<QuerySettings> queries;
  private final List<ConfiguredReaction> reactions;
  private final List<StoredDefinition> stored = new ArrayList<>();

  DefinitionMerger(HostConfig file, List<DefinitionStore.Item> items) {
    this.file = file;
    configReader = new ConfigReader(ids, file.input().beans());
    sources = new ArrayList<>(file.sources());
    queries = new ArrayList<>(file.queries());
    reactions = new ArrayList<>(file.reactions());
    ids.renames().putAll(file.renames());
    sources.forEach(source -> ids.claim(source.id(), "source"));
    queries.forEach(query -> ids.claim(query.id(), "query"));
    reactions.forEach(reaction -> ids.claim(reaction.options().id(), "reaction"));
    sources.stream()
        .filter(source -> source.database() != null)
        .forEach(source -> connections.put(source.id(), source.connection()));
    List<DefinitionStore.Item> own = new ArrayList<>();
    for (DefinitionStore.Item item : items) {
      Definition shown = DefinitionCipher.shown(item);
      if (ids.claim(item.id(), shown.category().toString())) {
        own.add(item);
        errorHandlers.add(shown.text("errorHandler"));
      } else {
        stored.add(new StoredDefinition(item, shown, null, null, true));
      }
    }
    own.sort(Comparator.comparing(item -> DefinitionCategory.valueOf(item.category())));
    own.forEach(this::add);
  }

  EffectiveConfig result() {
    Map<String, String> renames = new HashMap<>(file.renames());
    for (StoredDefinition each : stored) {
      String old = each.shown().text("renamedFrom");
      if (old != null && !each.overridden() && each.problem() == null) {
        renames.put(each.id(), old);
      }
    }
    List<String> storedIds = stored.stream().map(StoredDefinition::id).toList();
    return new EffectiveConfig(
        file, file.with(sources, queries, reactions, storedIds, renames), stored);
  }

  /** Reads a source that is not stored. */
  ConfiguredSource source(Definition source) {
    return read(source, configReader::source);
  }

  /** Reads the keys of a connection, or the name of one. */
  ConnectionSettings connection(Definition connection) {
    return read(connection, section -> section.bind(ConnectionSettings.class));
  }

  private void add(DefinitionStore.Item item) {
    Definition shown = DefinitionCipher.shown(item);
    Fault problem = null;
    try {
      Definition whole = new DefinitionCipher(file.input().secretKey()).open(item);
      switch (whole.category()) {
        case CONNECTION -> connection(whole);
        case SOURCE -> sources.add(source(whole));
        case QUERY -> queries.add(read(whole, this::query));
        case REACTION -> reactions.add(read(whole, this::reaction));
      }
    } catch (RuntimeException e) {
      problem =
          e instanceof Fault fault
              ? fault
              : Fault.config(shown + ": It cannot be read: " + e.getClass().getName(), "");
      connections.remove(item.id());
      if (shown.category() == DefinitionCategory.REACTION) {
        reactions.add(BrokenReaction.inPlaceOf(shown, problem));
      }
    }
    stored.add(new StoredDefinition(item, shown, connections.get(item.id()), problem, false));
    if (shown.category() == DefinitionCategory.REACTION) {
      connections.remove(item.id());
    }
  }

  private <T> T read(Definition definition, Function<ConfigSection, @Nullable T> reader) {
    boolean takesConnection =
        definition.category() == DefinitionCategory.CONNECTION
            || definition.kind().filter(KnownKind::takesConnection).isPresent();
    var keys = new FileOnlyKeys(file.input().folder(), file.input().environment());
    return keys.read(
        definition,
        section -> {
          ids.identify(section);
          ids.readRename(section);
          if (takesConnection && !connect(section, definition.id())) {
            section.acceptOtherKeys();
            return null;
          }
          return reader.apply(section);
        });
  }

  /** Beside a named connection, keys such as host are unknown, so that none can redirect it. */
  private boolean connect(ConfigSection section, String id) {
    String name =
        requireNonNull(section.bind(ConnectionName.class), "it has no required key").connection;
    ConnectionSettings database = name == null ? ownConnection(section) : connections.get(name);
    if (database != null) {
      section.preset(database);
      connections.put(id, database);
    } else if (name != null) {
      String hint = SpellingHints.hint(name, connections.keySet());
      section.report(
          "No connection or source that works is called " + name + ". " + hint, "connection");
    }
    return database != null;
  }

  private static @Nullable ConnectionSettings ownConnection(ConfigSection section) {
    ConnectionSettings given = section.bind(ConnectionSettings.class);
    return given == null ? null : section.attempt(given::confine);
  }

  private @Nullable QuerySettings query(ConfigSection section) {
    QuerySettings query = configReader.query(section, sources);
    for (String id : query == null ? List.<String>of() : query.sourceIds()) {
      if (stored.stream().anyMatch(each -> each.id().equals(id) && each.problem() != null)) {
        section.report("Its source " + id + " is wrong.", "sources");
      }
    }
    return query;
  }

  private @Nullable ConfiguredReaction reaction(ConfigSection section) {
    configReader.checkLinks(List.of(section), errorHandlers);
    return configReader.reaction(section, sources);
  }
}
