package io.pgreflex.host;

import static java.util.Objects.requireNonNull;

import io.pgreflex.config.Section;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Spelling;
import io.pgreflex.host.Blueprint.Follower;
import io.pgreflex.host.Blueprint.Origin;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Vault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Shelf;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adds stored definitions to the file's, one by one, so that a wrong one harms no other. */
final class Additions {
  record Reuse(@Nullable String connection) {}

  private final Blueprint file;
  private final Ids ids = new Ids();
  private final Draft draft;
  private final Map<String, ConnectionSettings> connections = new LinkedHashMap<>();
  private final Set<@Nullable String> errorHandlers = new HashSet<>();
  private final List<Origin> sources;
  private final List<QuerySettings> queries;
  private final List<Follower> reactions;
  private final List<Addition> additions = new ArrayList<>();

  Additions(Blueprint blueprint, List<Shelf.Item> items) {
    file = blueprint.fileOnly();
    draft = new Draft(ids, file.basis().beans());
    sources = new ArrayList<>(file.sources());
    queries = new ArrayList<>(file.queries());
    reactions = new ArrayList<>(file.reactions());
    ids.renames().putAll(file.renames());
    sources.forEach(source -> ids.claim(source.id(), "source"));
    queries.forEach(query -> ids.claim(query.id(), "query"));
    reactions.forEach(reaction -> ids.claim(reaction.subscription().id(), "reaction"));
    sources.stream()
        .filter(source -> source.database() != null)
        .forEach(source -> connections.put(source.id(), source.connection()));
    List<Shelf.Item> own = new ArrayList<>();
    for (Shelf.Item item : items) {
      Definition shown = Vault.shown(item);
      if (ids.claim(item.id(), shown.category().toString())) {
        own.add(item);
        errorHandlers.add(shown.text("errorHandler"));
      } else {
        additions.add(new Addition(item, shown, null, null, true));
      }
    }
    own.sort(Comparator.comparing(item -> Category.valueOf(item.category())));
    own.forEach(this::add);
  }

  Blueprint blueprint() {
    return file.with(sources, queries, reactions, additions);
  }

  /** Reads a source that is not stored. */
  Origin trial(Definition source) {
    return read(source, draft::origin);
  }

  /** Reads the keys of a connection, or the name of one. */
  ConnectionSettings connection(Definition connection) {
    return read(connection, section -> section.bind(ConnectionSettings.class));
  }

  private void add(Shelf.Item item) {
    Definition shown = Vault.shown(item);
    Fault problem = null;
    try {
      Definition whole = file.basis().vault().open(item);
      switch (whole.category()) {
        case CONNECTION -> connection(whole);
        case SOURCE -> sources.add(trial(whole));
        case QUERY -> queries.add(read(whole, this::query));
        case REACTION -> reactions.add(read(whole, this::follower));
      }
    } catch (RuntimeException e) {
      problem =
          e instanceof Fault fault
              ? fault
              : new Fault(
                  Fault.Kind.CONFIG, shown + ": It cannot be read: " + e.getClass().getName(), "");
      connections.remove(item.id());
      if (shown.category() == Category.REACTION) {
        reactions.add(StandIn.follower(shown, problem));
      }
    }
    ConnectionSettings connection =
        shown.category() == Category.REACTION
            ? connections.remove(item.id())
            : connections.get(item.id());
    additions.add(new Addition(item, shown, connection, problem, false));
  }

  private <T> T read(Definition definition, Function<Section, @Nullable T> reader) {
    return file.basis()
        .confinement()
        .read(
            definition,
            section -> {
              ids.identify(section);
              ids.readRename(section);
              if (Kinds.takesConnection(definition) && !connect(section, definition.id())) {
                section.acceptOtherKeys();
                return null;
              }
              return reader.apply(section);
            });
  }

  /**
   * Beside the name of a connection, host and the like are unknown keys, so none can redirect it.
   */
  private boolean connect(Section section, String id) {
    String name = requireNonNull(section.bind(Reuse.class), "it has no required key").connection;
    ConnectionSettings database = name == null ? typed(section) : connections.get(name);
    if (database != null) {
      section.preset(database);
      connections.put(id, database);
    } else if (name != null) {
      String hint = Spelling.hint(name, connections.keySet());
      section.report(
          "No connection or source that works is called %s. %s".formatted(name, hint),
          "connection");
    }
    return database != null;
  }

  private static @Nullable ConnectionSettings typed(Section section) {
    ConnectionSettings given = section.bind(ConnectionSettings.class);
    return given == null ? null : section.attempt(given::confine);
  }

  private @Nullable QuerySettings query(Section section) {
    QuerySettings query = draft.query(section, sources);
    for (String id : query == null ? List.<String>of() : query.sourceIds()) {
      if (additions.stream().anyMatch(each -> each.id().equals(id) && each.problem() != null)) {
        section.report("Its source " + id + " is wrong.", "sources");
      }
    }
    return query;
  }

  private @Nullable Follower follower(Section section) {
    draft.checkLinks(List.of(section), errorHandlers);
    return draft.follower(section, sources);
  }
}
