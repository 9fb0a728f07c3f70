package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.reaction.TargetDatabase;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps tables equal to the source tables or query results that the reaction follows. */
final class KeptTableReaction implements Reaction {
  // Returns the statement that would allow a missing table to be created, if one is needed.
  private static final String MISSING_GRANT =
      """
      SELECT format(CASE WHEN n.oid IS NULL THEN 'CREATE SCHEMA %I AUTHORIZATION %I;'
                         ELSE 'GRANT USAGE, CREATE ON SCHEMA %I TO %I;' END, wanted, current_user)
      FROM (SELECT $1::text AS wanted) w LEFT JOIN pg_namespace n ON nspname = wanted
      WHERE NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = $2)
        AND NOT coalesce(has_schema_privilege(n.oid, 'CREATE'),
                         has_database_privilege(current_database(), 'CREATE'))""";

  private final String id;
  private final TargetDatabase target;
  private final KeptTableNames naming;
  private final boolean backfills;
  private final Map<Name, Relation> kept = new ConcurrentHashMap<>();

  KeptTableReaction(
      String id,
      ConnectionSettings database,
      TargetDatabase.Options options,
      KeptTableNames naming,
      boolean backfills) {
    this.backfills = backfills;
    this.id = id;
    this.target =
        new TargetDatabase(database, options, () -> kept.keySet().stream().map(Name::sql).toList());
    this.naming = naming;
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    if (kept.isEmpty() && naming.from() != null) {
      throw Fault.config(
          "from names " + naming.from() + ", which the source does not track.",
          "Correct it, or add it to the source's tables.");
    }
    IdentityHashMap<Relation, KeptKeys> known = new IdentityHashMap<>();
    return target.open(
        owner,
        connection ->
            new KeptTableWriter(
                this::nameOf,
                () -> creator(connection.session(), owner),
                chunk ->
                    known
                        .computeIfAbsent(
                            chunk.get(0).relation(), table -> keys(connection.session(), table))
                        .heldAmong(connection.session(), chunk)));
  }

  @Override
  public Optional<KeptTables> keptTables(CheckpointOwner owner) {
    return Optional.of(new Tables(owner));
  }

  @Override
  public void check(Relation followed) {
    if (nameOf(followed) != null && followed.isQuery()) {
      ColumnNames.check(followed);
    }
  }

  @Override
  public boolean takes(Relation followed) {
    return naming.of(followed) != null;
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public List<Fault> diagnose() {
    return target.diagnose(
        session -> kept.keySet().stream().flatMap(name -> missingGrant(session, name)).toList());
  }

  @Override
  public void forget(String source, String origin) {
    target.forget(source, id, origin);
  }

  @Override
  public boolean mirrors() {
    return true;
  }

  @Override
  public boolean backfillsByDefault() {
    return true;
  }

  private TableCreator creator(Session session, CheckpointOwner owner) {
    return new TableCreator(
        session,
        target,
        owner,
        (owned, followed) -> backfills && naming.replacesOneOf(owned, followed));
  }

  private KeptKeys keys(Session session, Relation table) {
    return KeptKeys.of(session, requireNonNull(nameOf(table)).sql(), table);
  }

  private final class Tables implements KeptTables {
    // Each table takes a few of the server's locks until the transaction ends.
    private static final int ADOPTED_AT_ONCE = 50;

    private final CheckpointOwner owner;
    private @Nullable TargetConnection connection;

    Tables(CheckpointOwner owner) {
      this.owner = owner;
    }

    @Override
    public boolean isComparable(Relation table) {
      String name = requireNonNull(nameOf(table)).sql();
      return inTransaction(
          session -> {
            boolean comparable = KeptKeys.identifyRows(session, name, table);
            if (!comparable) {
              UserData.requireNone(session, name, table);
            }
            return comparable;
          });
    }

    @Override
    public void adopt(List<Relation> tables) {
      for (int from = 0; from < tables.size(); from += ADOPTED_AT_ONCE) {
        List<Relation> some = tables.subList(from, Math.min(tables.size(), from + ADOPTED_AT_ONCE));
        var unused =
            inTransaction(
                session ->
                    creator(session, owner)
                        .fit(some, any -> true, table -> requireNonNull(nameOf(table))));
      }
    }

    @Override
    public HeldKeys.Page page(Relation table, @Nullable List<String> from) {
      return inTransaction(session -> keys(session, table).page(session, from));
    }

    @Override
    public void disconnect() {
      Optional.ofNullable(connection).ifPresent(TargetConnection::close);
      connection = null;
    }

    private <T> T inTransaction(Function<Session, T> work) {
      connection = requireNonNullElseGet(connection, () -> target.connection(id));
      return connection.inTransaction(work);
    }
  }

  private static Stream<Fault> missingGrant(Session session, Name name) {
    String problem = "%s may not create %s.".formatted(session.connection().endpoint(), name);
    return session.query(MISSING_GRANT, name.schema(), name.table()).stream()
        .map(fix -> Fault.setup(problem, "Run: " + fix.text(0)));
  }

  private @Nullable Name nameOf(Relation followed) {
    Name name = naming.of(followed);
    if (name == null) {
      return null;
    }
    Relation other = kept.putIfAbsent(name.truncated(), followed);
    if (other != null && !other.isSameTable(followed)) {
      throw Fault.config(
          "Both %s and %s would be kept in %s."
              .formatted(other.label(), followed.label(), name.truncated()),
          naming.table() == null
              ? "Keep them with two reactions, and give each a table or a schema of its own."
              : "Choose one with from, or leave out table so that each has its own.");
    }
    return name;
  }
}
