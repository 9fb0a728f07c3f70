package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.copy.CopyOptions;
import io.pgreflex.reaction.workflow.QueryStep.Output;
import io.pgreflex.template.NamedSql;
import io.pgreflex.template.TemplateException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Creates a {@link DatabaseStep} from the URI of a {@code to} step. */
final class DatabaseStepFactory {
  private static final List<String> COPY_OPTIONS =
      List.of(
          StringUtils.split(
              "columns format header delimiter null quote escape encoding dateOrder"));

  private final EndpointUri uri;
  private final @Nullable String statement;
  private final Path folder;
  private final @Nullable StepSettings bodySetter;

  /** {@code bodySetter} is the last earlier step that may have set the body. */
  DatabaseStepFactory(StepSettings.To to, Path folder, @Nullable StepSettings bodySetter) {
    this.uri = new EndpointUri(to.uri());
    this.folder = folder;
    this.bodySetter = bodySetter;
    List<String> given =
        Stream.of(to.query(), uri.text("query"), pathIsStatement() ? uri.path() : null)
            .filter(Objects::nonNull)
            .toList();
    if (given.size() > 1) {
      throw new BadSetting("The statement is given twice.");
    }
    this.statement = given.isEmpty() ? null : given.get(0);
  }

  DatabaseStep create() {
    if (!List.of("postgres", "postgresql", "sql").contains(uri.scheme())) {
      throw new BadSetting("A step can send to postgres:// or sql://.");
    }
    String operation = operation();
    if (statement != null && !List.of("query", "execute").contains(operation)) {
      throw new BadSetting("Only the operations query and execute take a statement.");
    }
    ConnectionSettings database = uri.database();
    boolean transacted = !Boolean.FALSE.equals(uri.flag("transacted"));
    DatabaseStep.Work work = work(operation);
    if (!transacted && work instanceof QueryStep query && query.output() == Output.STREAM_LIST) {
      throw new BadSetting("StreamList needs a transaction for its cursor.");
    }
    uri.finish();
    return new DatabaseStep(database, transacted, work);
  }

  private boolean pathIsStatement() {
    return uri.scheme().equals("sql") && uri.path().contains(" ");
  }

  private String operation() {
    if (statement != null && (pathIsStatement() || uri.operation().isEmpty())) {
      return statement.matches("(?is)\\s*(select|with|values|table)\\b.*") ? "query" : "execute";
    }
    return uri.operation();
  }

  private DatabaseStep.Work work(String operation) {
    return switch (operation) {
      case "insert" -> rows(RowWriteStep.Verb.INSERT, List.of());
      case "update" -> rows(RowWriteStep.Verb.UPDATE, uri.list("key"));
      case "delete" -> rows(RowWriteStep.Verb.DELETE, uri.list("key"));
      case "execute" -> new ExecuteStep(binding(Boolean.TRUE.equals(uri.flag("batch"))));
      case "query" -> select();
      case "notify" -> new NotifyStep(requireNonNullElse(uri.text("channel"), uri.subject()));
      case "copy" -> copy();
      default ->
          throw new BadSetting(
              "The path must end in an operation, as in postgres://users/insert. Choose from: query, insert, update, delete, execute, copy, notify.");
    };
  }

  private RowWriteStep rows(RowWriteStep.Verb verb, List<String> key) {
    // A body that is a list is a batch in any case.
    var unused = uri.flag("batch");
    return new RowWriteStep(verb, table(), key);
  }

  private QueryStep select() {
    Output output =
        switch (requireNonNullElse(uri.text("outputType"), "SelectList")) {
          case "SelectList" -> Output.SELECT_LIST;
          case "SelectOne" -> Output.SELECT_ONE;
          case "StreamList" -> Output.STREAM_LIST;
          default ->
              throw new BadSetting("outputType must be SelectList, SelectOne or StreamList.");
        };
    boolean wholeTable = statement == null && bodySetter == null;
    return new QueryStep(
        wholeTable ? new StepBinding(compile("TABLE " + table()), false, false) : binding(false),
        output);
  }

  private StepBinding binding(boolean batch) {
    if (statement != null) {
      return new StepBinding(compile(statement), false, batch);
    }
    if (bodySetter != null && bodySetter.process() != null) {
      return new StepBinding(null, true, batch);
    }
    MessageExpression body = bodySetter == null ? null : bodySetter.setBody();
    String query = body == null ? null : body.constant("query");
    if (query == null) {
      throw new BadSetting(
          "This step has no statement. Put `- setBody: {query: ..., params: [...]}` before it, with any ${body} in params and none in query.");
    }
    return new StepBinding(compile(query), true, batch);
  }

  private CopyStep copy() {
    Map<String, String> options = new HashMap<>();
    COPY_OPTIONS.forEach(name -> options.compute(name, (key, none) -> uri.text(key)));
    String file = uri.text("file");
    return new CopyStep(
        table(), file == null ? null : folder.resolve(file), CopyOptions.of(options));
  }

  private String table() {
    if (uri.subject().isEmpty()) {
      throw new BadSetting("The path must name a table, as in postgres://users/insert.");
    }
    return uri.subject();
  }

  private static NamedSql compile(String sql) {
    try {
      return new NamedSql(sql);
    } catch (TemplateException e) {
      throw new BadSetting("In the statement: " + e.getMessage());
    }
  }
}
