package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import io.pgreflex.fault.Fault;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters and the result of a method that has {@link OnChange}. */
public final class MethodSignature {
  private static final Set<String> RESULTS =
      Set.of(
          "void",
          "io.smallrye.mutiny.Uni",
          "io.vertx.core.Future",
          CompletionStage.class.getName(),
          CompletableFuture.class.getName());
  private static final Pattern CONNECTION =
      Pattern.compile("io\\.vertx\\.(mutiny\\.)?sqlclient\\.Sql(Connection|Client)");
  private static final String FORMS =
      "Let it take a record, an old and a new record, a Change, a Transaction, or a List of records or of changes.";

  /** What a parameter is given. */
  enum Argument {
    ROW,
    OLD_ROW,
    NEW_ROW,
    CHANGE,
    TRANSACTION,
    ROWS,
    CHANGES,
    CONNECTION
  }

  /** {@code record} is null unless the parameter is filled from rows. */
  record Slot(Argument argument, @Nullable Class<? extends Record> record) {}

  private static final Set<List<Argument>> VALID =
      Set.of(
          List.of(Argument.ROW),
          List.of(Argument.ROW, Argument.CHANGE),
          List.of(Argument.OLD_ROW, Argument.NEW_ROW),
          List.of(Argument.OLD_ROW, Argument.NEW_ROW, Argument.CHANGE),
          List.of(Argument.CHANGE),
          List.of(Argument.TRANSACTION),
          List.of(Argument.ROWS),
          List.of(Argument.CHANGES));

  final List<Slot> slots = new ArrayList<>();

  /** Throws a fault of kind CONFIG if the method cannot be called. */
  MethodSignature(Method method) {
    if (Modifier.isStatic(method.getModifiers()) || Modifier.isPrivate(method.getModifiers())) {
      throw Fault.config("It is static or private.", "Make it an ordinary method of its bean.");
    } else if (!RESULTS.contains(method.getReturnType().getName())) {
      throw Fault.config(
          "It returns " + method.getReturnType().getSimpleName() + ", which nothing would use.",
          "Let it return void, a Uni or a CompletionStage.");
    }
    Parameter[] parameters = method.getParameters();
    boolean hasTwoRows =
        Stream.of(parameters).filter(each -> each.getType().isRecord()).count() > 1;
    for (Parameter parameter : parameters) {
      slots.add(slotOf(parameter, hasTwoRows));
    }
    List<Argument> data = new ArrayList<>(slots.stream().map(Slot::argument).sorted().toList());
    data.remove(Argument.CONNECTION);
    if (!VALID.contains(data)) {
      throw Fault.config(
          data.isEmpty()
              ? "It has no parameter for the change."
              : "Its parameters do not go together.",
          FORMS);
    }
  }

  /** The index of the parameter that takes a Vert.x connection, or -1. */
  public int connectionIndex() {
    return slots.stream().map(Slot::argument).toList().indexOf(Argument.CONNECTION);
  }

  boolean has(Argument argument) {
    return slots.stream().anyMatch(slot -> slot.argument == argument);
  }

  boolean hasRecords() {
    return slots.stream().anyMatch(slot -> slot.record != null);
  }

  /** A lone record would not tell a delete from an insert. */
  Set<Operation> usualOperations() {
    if (has(Argument.OLD_ROW)) {
      return EnumSet.of(Operation.UPDATE);
    }
    return hasRecords()
        ? EnumSet.of(Operation.INSERT, Operation.UPDATE)
        : EnumSet.allOf(Operation.class);
  }

  /**
   * @param invoker is given the arguments, with null for the connection
   */
  Handler handler(OnChangeMethod.Invoker invoker) {
    if (has(Argument.TRANSACTION)) {
      return transaction -> invoker.invoke(arguments(slot -> transaction));
    } else if (has(Argument.ROWS) || has(Argument.CHANGES)) {
      return (ListSink.ListHandler)
          changes ->
              invoker.invoke(
                  arguments(slot -> changes.stream().map(change -> value(slot, change)).toList()));
    }
    return (ChangeHandler) change -> invoker.invoke(arguments(slot -> value(slot, change)));
  }

  private @Nullable Object[] arguments(Function<Slot, @Nullable Object> value) {
    @Nullable Object[] arguments = new Object[slots.size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] =
          slots.get(i).argument == Argument.CONNECTION ? null : value.apply(slots.get(i));
    }
    return arguments;
  }

  private static @Nullable Object value(Slot slot, Change change) {
    Class<? extends Record> record = slot.record;
    if (record == null) {
      return change;
    } else if (slot.argument == Argument.OLD_ROW) {
      return change.oldRow().map(row -> row.as(record)).orElse(null);
    }
    return slot.argument == Argument.NEW_ROW && change.operation() == Operation.DELETE
        ? null
        : change.row().as(record);
  }

  private Slot slotOf(Parameter parameter, boolean hasTwoRows) {
    Class<?> type = parameter.getType();
    if (type.isRecord()) {
      Argument row =
          !hasTwoRows ? Argument.ROW : has(Argument.OLD_ROW) ? Argument.NEW_ROW : Argument.OLD_ROW;
      if (row == Argument.OLD_ROW && parameter.getName().matches("(new|after)([A-Z_].*)?")) {
        throw Fault.config(
            "Its first record is called " + parameter.getName() + ", but would get the old row.",
            "Swap the two.");
      }
      return new Slot(row, type.asSubclass(Record.class));
    } else if (type == Change.class || type == Transaction.class) {
      return new Slot(type == Change.class ? Argument.CHANGE : Argument.TRANSACTION, null);
    } else if (CONNECTION.matcher(type.getName()).matches()) {
      return new Slot(Argument.CONNECTION, null);
    } else if (type == List.class
        && parameter.getParameterizedType() instanceof ParameterizedType list
        && list.getActualTypeArguments()[0] instanceof Class<?> item
        && (item.isRecord() || item == Change.class)) {
      return item.isRecord()
          ? new Slot(Argument.ROWS, item.asSubclass(Record.class))
          : new Slot(Argument.CHANGES, null);
    }
    throw Fault.config("It takes a " + parameter.getParameterizedType().getTypeName() + ".", FORMS);
  }
}
