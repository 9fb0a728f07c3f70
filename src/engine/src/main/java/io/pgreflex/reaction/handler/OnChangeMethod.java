package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Handler;
import io.pgreflex.api.OnChange;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TableName;
import io.pgreflex.reaction.handler.MethodSignature.Argument;
import io.pgreflex.reaction.handler.MethodSignature.Slot;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.jspecify.annotations.Nullable;

/** A method that has {@link OnChange}: what it follows, and whether its records fit that. */
public final class OnChangeMethod {
  /** Calls the method, and waits for its work to end. */
  public interface Invoker {
    void invoke(@Nullable Object[] arguments) throws Exception;
  }

  private final Class<?> bean;
  private final Method method;
  private final OnChange settings;
  private final MethodSignature signature;
  private final Set<Operation> operations;
  private final Set<TableName> tables = new LinkedHashSet<>();

  private OnChangeMethod(Class<?> bean, Method method) {
    this.bean = bean;
    this.method = method;
    settings = requireNonNull(method.getAnnotation(OnChange.class));
    try {
      signature = new MethodSignature(method);
      operations =
          settings.on().length == 0
              ? signature.usualOperations()
              : EnumSet.copyOf(List.of(settings.on()));
      Stream.of(settings.table()).forEach(table -> tables.add(TableName.parse(table, "table")));
      requireConsistent();
    } catch (Fault e) {
      throw e.in(toString());
    } catch (BadSetting e) {
      throw Fault.config(this + ": " + e.getMessage(), "");
    }
  }

  /**
   * Those of a bean's class, inherited ones too. Throws a fault of kind CONFIG for one that cannot
   * work.
   */
  public static List<OnChangeMethod> allOf(Class<?> bean) {
    Map<List<Object>, OnChangeMethod> methods = new LinkedHashMap<>();
    for (Method method :
        MethodUtils.getMethodsListWithAnnotation(bean, OnChange.class, false, true)) {
      if (!method.isBridge()) {
        methods.computeIfAbsent(
            List.of(method.getName(), List.of(method.getParameterTypes())),
            key -> new OnChangeMethod(bean, method));
      }
    }
    return List.copyOf(methods.values());
  }

  /** The id of its reaction, which is also the name of its handler. */
  public String id() {
    return settings.id().isEmpty() ? name().replaceAll("[^\\w.]", "_") : settings.id();
  }

  public Class<?> bean() {
    return bean;
  }

  public Method method() {
    return method;
  }

  public OnChange settings() {
    return settings;
  }

  public MethodSignature signature() {
    return signature;
  }

  public Handler handler(Invoker invoker) {
    return signature.handler(invoker);
  }

  @Override
  public String toString() {
    return "@OnChange " + name();
  }

  ReactionTarget target() {
    return ReactionTarget.ofMethod(
        tables.stream().map(String::valueOf).sorted().toList(), settings.query(), operations);
  }

  boolean takes(Relation followed) {
    return followed.isQuery() || tables.contains(new TableName(followed.schema(), followed.name()));
  }

  @SuppressWarnings("ReferenceEquality") // Events share their relation, and equals is slow.
  List<Event> select(List<Event> events) {
    List<Event> selected = new ArrayList<>(events.size());
    Relation last = null;
    boolean taken = false;
    for (Event event : events) {
      if (event.relation() != last) {
        last = event.relation();
        taken = takes(last);
      }
      if (taken && operations.contains(event.operation())) {
        selected.add(event);
      }
    }
    return selected;
  }

  /** See {@link Reaction#check}. */
  void check(Relation followed) {
    for (Slot slot : signature.slots) {
      if (slot.record() != null && takes(followed)) {
        check(followed, slot, slot.record());
      }
    }
  }

  /** A table without a replica identity would send it no updates or deletes. */
  List<Finding> examine(SourceTables followed) {
    boolean onlyInserts = operations.equals(Set.of(Operation.INSERT));
    return followed.tables().stream()
        .filter(table -> takes(table.shape()) && !(onlyInserts && table.shape().key().isEmpty()))
        .flatMap(table -> Stream.ofNullable(table.flaw()))
        .map(Finding::error)
        .toList();
  }

  private void check(Relation followed, Slot slot, Class<?> record) {
    RecordMapper mapper;
    try {
      mapper = new RowShape(followed).mapper(record);
    } catch (IllegalArgumentException e) {
      throw Fault.config(String.valueOf(e.getMessage()), "");
    }
    boolean getsOldRows =
        slot.argument() != Argument.NEW_ROW
            && (operations.contains(Operation.DELETE)
                || (slot.argument() == Argument.OLD_ROW && operations.contains(Operation.UPDATE)));
    List<String> unsent =
        mapper.required().stream()
            .filter(index -> !followed.key().contains(index))
            .map(followed::columnName)
            .toList();
    if (getsOldRows && !followed.wholeOldRow() && !unsent.isEmpty()) {
      throw new Fault(
          FailureCode.OLD_VALUES_NOT_SENT,
          "%s reads %s of an old row, and %s sends only its key."
              .formatted(record.getSimpleName(), String.join(", ", unsent), followed.label()),
          "Leave that out of the record, make it an IfSent, or run: ALTER TABLE %s REPLICA IDENTITY FULL;"
              .formatted(Sql.table(followed.schema(), followed.name())));
    }
  }

  private void requireConsistent() {
    if (tables.isEmpty() == settings.query().isBlank()) {
      throw Fault.config(
          "It must follow either tables or a query.", "Give one of table and query.");
    } else if (signature.hasRecords() && operations.contains(Operation.TRUNCATE)) {
      throw Fault.config(
          "A TRUNCATE has no row to fill a record from.", "Let it take only a Change.");
    } else if (settings.backfill() && !operations.contains(Operation.INSERT)) {
      throw Fault.config("A backfill gives inserts, which it does not take.", "Add INSERT to on.");
    }
  }

  private String name() {
    return bean.getSimpleName() + "." + method.getName();
  }
}
