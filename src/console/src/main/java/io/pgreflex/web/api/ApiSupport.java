package io.pgreflex.web.api;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.web.ConsoleRequest;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** The bodies and refusals that all resources of the API share. */
final class ApiSupport {
  static final String YAML_TYPE = "application/yaml;charset=UTF-8";

  /** The body of every error. */
  record Problem(String problem, String remedy) {
    static Problem of(Fault fault) {
      return new Problem(fault.problem(), fault.remedy());
    }
  }

  /** The body of a call that changes something: what was done, in sentences. */
  record Report(List<String> report) {}

  private ApiSupport() {}

  /** A header of the current request; empty if it has none. */
  static String header(String name) {
    return Objects.toString(ConsoleRequest.current().context().request().getHeader(name), "");
  }

  static WebApplicationException refusal(int status, String problem, String remedy) {
    return new WebApplicationException(
        Response.status(status).entity(new Problem(problem, remedy)).build());
  }

  /** Runs a removal that asks first, and returns its report. Unconfirmed, it lists the losses. */
  static Report confirmed(boolean confirm, Function<Confirmation, Optional<List<String>>> removal) {
    List<String> losses = new ArrayList<>();
    var report =
        removal.apply(confirm ? Confirmation.GIVEN : Confirmation.withheld(losses::addAll));
    requireConfirmed(
        report.isPresent(), "This removes, for good: " + String.join("; ", losses) + ".");
    return new Report(report.orElseThrow());
  }

  /** Refuses an unconfirmed call. {@code loss} says what it would do that cannot be undone. */
  static void requireConfirmed(boolean confirm, String loss) {
    if (!confirm) {
      throw refusal(428, loss, "To go ahead, send it again with confirm=true in the query string.");
    }
  }
}
