package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.ShapeFitter;
import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.Session;
import io.pgreflex.reaction.TargetConnection;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The kept tables of a source's tables, on a connection beside the sinks'. */
final class Mirrors implements KeptTables {
  private static final Logger LOG = Logger.getLogger(Mirrors.class);
  // With only pg_catalog on the path, both servers print types and expressions alike. An
  // ALTER TABLE may rewrite a table of any size.
  private static final String BEGIN_MIGRATION =
      "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL statement_timeout = 0; SET LOCAL jit = off; SELECT "
          + TableDefinition.DATABASE;

  private final KeptTableReaction reaction;
  private final CheckpointOwner owner;
  private @Nullable TargetConnection connection;

  Mirrors(KeptTableReaction reaction, CheckpointOwner owner) {
    this.reaction = reaction;
    this.owner = owner;
  }

  @Override
  public void fit(
      List<Wanted> tables,
      Function<List<Relation>, List<TableDefinition>> definitions,
      Consumer<List<Relation>> lacking) {
    List<TableDefinition> sources =
        definitions.apply(tables.stream().map(each -> each.layout().shape()).toList());
    Map<Name, Mirror> fitted =
        inTransaction(
            session -> {
              session.patience(Duration.ofDays(1));
              Fitting fitting = new Fitting(session, tables, definitions);
              for (int i = 0; i < tables.size(); i++) {
                try {
                  fitting.fit(tables.get(i), sources.get(i));
                } catch (Fault e) {
                  throw withRemedy(e);
                }
              }
              lacking.accept(fitting.lacking);
              return fitting.mirrors;
            });
    reaction.mirrors.putAll(fitted);
  }

  @Override
  public boolean isFitted(Relation table) {
    return reaction.mirrors.containsKey(nameOf(table));
  }

  @Override
  public void unfit(Relation table) {
    Optional.ofNullable(reaction.naming.of(table)).ifPresent(reaction.mirrors::remove);
  }

  @Override
  public boolean isComparable(Relation table) {
    return mirrorOf(table).comparable();
  }

  @Override
  public HeldKeys.Page page(Relation table, @Nullable List<String> from) {
    return rowsOf(table).page(table, from);
  }

  @Override
  public List<List<String>> unlike(
      Relation table, List<List<String>> keys, List<List<String>> others) {
    return rowsOf(table).unlike(table, keys, others);
  }

  @Override
  public HeldRows rowsOf(Relation table) {
    if (table.isTable()) {
      Mirror mirror = mirrorOf(table);
      return new KeptRows(
          this, mirror.statements(), mirror.keys(), mirror.source().types(), mirror.comparable());
    }
    Name name = nameOf(table);
    TargetTable kept =
        inTransaction(session -> TargetTable.of(session, List.of(name.sql()))).get(name.sql());
    if (kept == null
        || table.columnNames().stream().anyMatch(column -> kept.column(column) == null)
        || kept.column(KeptResult.ROW_ID) == null) {
      throw Fault.setup(
          name + " or one of its columns is missing.",
          "Run `pgreflex backfill " + owner.reaction() + "`.");
    }
    return new KeptRows(
        this,
        new TableStatements(kept, table, TableStatements.Style.OF_RESULT),
        KeptKeys.ofResult(kept, table),
        Map.of(),
        true);
  }

  @Override
  public void disconnect() {
    Optional.ofNullable(connection).ifPresent(TargetConnection::close);
    connection = null;
  }

  private static Fault withRemedy(Fault refusal) {
    return refusal.remedy().isEmpty()
            && !refusal.sqlState().isEmpty()
            && refusal.kind() != Fault.Kind.OUTAGE
        ? Fault.setup(
            refusal.problem(),
            "Drop or rename what is in the way, or alter the kept table as its source was altered. It then goes on by itself.")
        : refusal;
  }

  private Mirror mirrorOf(Relation table) {
    return requireNonNull(reaction.mirrors.get(nameOf(table)));
  }

  private Name nameOf(Relation table) {
    return requireNonNull(reaction.nameOf(table));
  }

  <T> T inTransaction(Function<Session, T> work) {
    connection =
        requireNonNullElseGet(connection, () -> reaction.target.connection(owner.reaction()));
    return connection.inTransaction(work);
  }

  /**
   * One transaction. If all fit already, the number of its queries does not grow with the tables.
   */
  private final class Fitting {
    final Map<Name, Mirror> mirrors = new HashMap<>();
    final List<Relation> lacking = new ArrayList<>();
    private final Session session;
    private final Function<List<Relation>, List<TableDefinition>> definitions;
    private final String database;
    private final TableClaims claims;
    private final Set<String> owned;
    private final Map<String, TargetTable> existing;
    private final Map<String, String> notes;

    Fitting(
        Session session,
        List<Wanted> tables,
        Function<List<Relation>, List<TableDefinition>> definitions) {
      this.session = session;
      this.definitions = definitions;
      List<String> names =
          tables.stream().map(each -> nameOf(each.layout().shape()).sql()).toList();
      database = session.script(BEGIN_MIGRATION).get(0).text(0);
      claims = reaction.claims(session, owner);
      // A host that was replaced may still be at work.
      session.query("SELECT pg_advisory_xact_lock(hashtext($1::text), 2)", owner.lineage());
      owned = claims.among(names);
      existing = TargetTable.of(session, names);
      notes = claims.owned().notes(session, owner, names);
    }

    void fit(Wanted wanted, TableDefinition source) {
      Relation shape = wanted.layout().shape();
      Name name = nameOf(shape);
      TargetTable before = existing.get(name.sql());
      boolean isKept = before != null && owned.contains(name.sql());
      if (!isKept) {
        claims.lock(name);
        claims.claim(name, shape, before);
        if (owned.contains(name.sql()) && !wanted.isAsked() && !wanted.isRefillable()) {
          throw claims.unfilled(name + " was dropped");
        }
      }
      String noted = isKept ? notes.get(name.sql()) : null;
      SourceNote note = noted == null ? null : RecordJson.read(noted, SourceNote.class);
      TargetTypes types = new TargetTypes(session, database.equals(source.database()));
      TableMigration.Result result =
          new TableMigration(claims, types, wanted, source, note)
              .run(
                  requireNonNullElseGet(before, () -> TargetTable.of(session, name.sql())),
                  name,
                  before == null);
      SourceNote next = SourceNote.of(wanted.layout(), source, result.addKey() != null);
      if (!next.equals(note)) {
        claims.owned().note(session, owner, name.sql(), RecordJson.write(next));
      }
      boolean lacksRows =
          result.addKey() != null || (isKept ? result.lacksValues() : !wanted.isAsked());
      if (lacksRows && wanted.isRefillable()) {
        lacking.add(shape);
      } else if (result.addKey() != null && !wanted.isAsked()) {
        throw Fault.gap(
            "The key of %s has changed, and the rows of %s do not have the new one."
                .formatted(shape.label(), name),
            "Replace them with `pgreflex backfill " + owner.reaction() + "`.");
      }
      mirrors.put(name, mirror(wanted, source, result, types.isSourceDatabase(), !isKept));
    }

    private Mirror mirror(
        Wanted wanted,
        TableDefinition source,
        TableMigration.Result result,
        boolean isSourceDatabase,
        boolean isNew) {
      Relation shape = wanted.layout().shape();
      TargetTable table = result.table();
      TargetRequirements requirements = new TargetRequirements(session, table);
      boolean asReplica = TargetRequirements.needsReplica(table, source.triggers());
      requirements
          .ofRows()
          .or(() -> asReplica ? requirements.ofReplica() : Optional.empty())
          .ifPresent(
              refusal -> {
                throw refusal;
              });
      if (isNew) {
        requirements.ofSequences().forEach(risk -> LOG.warn(risk.getMessage()));
      }
      KeptKeys keys = new KeptKeys(table, shape, source.types());
      boolean comparable = shape.key().isEmpty() || keys.identifyRows(session);
      if (!comparable && (wanted.isAsked() || result.addKey() != null)) {
        UserData.requireNone(session, table.name(), shape, source);
      }
      var style =
          new TableStatements.Style(
              asReplica,
              asReplica && !requirements.isReplica(),
              !isSourceDatabase,
              result.addKey());
      return new Mirror(
          new ShapeFitter(wanted.layout(), !wanted.isRefillable()),
          new TableStatements(table, shape, style),
          keys,
          source,
          () -> definitions.apply(List.of(shape)).get(0),
          comparable);
    }
  }
}
