package io.pgreflex.web.api;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.web.ConsoleRequest;
import io.pgreflex.web.MountedAt;
import io.pgreflex.web.console.PageResponses;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.WebApplicationException;

/**
 * Turns a failure into an error body for the API, or into a notice for the console. It is an
 * interceptor, since an exception mapper would serve the application's resources too. None of the
 * application's mappers sees an exception whose response has a body.
 */
@MountedAt("")
@Interceptor
@Priority(Interceptor.Priority.LIBRARY_BEFORE)
final class ErrorMapper {
  @AroundInvoke
  Object report(InvocationContext call) throws Exception {
    try {
      return call.proceed();
    } catch (Fault fault) {
      throw refusal(fault, status(fault), fault.problem(), fault.remedy());
    } catch (BadSetting mistake) {
      throw refusal(mistake, 400, String.valueOf(mistake.getMessage()), "");
    }
  }

  private static WebApplicationException refusal(
      RuntimeException failure, int status, String problem, String remedy) {
    return ConsoleRequest.current().isPage()
        ? new WebApplicationException(PageResponses.refused(failure))
        : ApiSupport.refusal(status, problem, remedy);
  }

  private static int status(Fault fault) {
    return switch (fault.kind()) {
      case CONFIG, DATA -> 400;
      case SETUP, GAP, STALE -> 409;
      case OUTAGE -> 503;
    };
  }
}
