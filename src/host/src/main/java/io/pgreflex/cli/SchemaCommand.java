package io.pgreflex.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.host.admin.Admin;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "schema", description = "Prints the JSON Schema of a config, with your own kinds.")
final class SchemaCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    // The build copies it from docs, since its descriptions come from the manual.
    try (InputStream published = SchemaCommand.class.getResourceAsStream("pgreflex.schema.json")) {
      var schema = new ObjectMapper().readValue(published, ObjectNode.class);
      spec.commandLine().getOut().println(Admin.schema(schema).toPrettyString());
    }
    return ExitCode.OK;
  }
}
