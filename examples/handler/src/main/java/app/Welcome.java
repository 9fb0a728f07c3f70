package app;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import jakarta.enterprise.context.ApplicationScoped;
import org.jboss.logging.Logger;

/** Greets each new user. The config names it by its class, with a small first letter. */
@ApplicationScoped
public class Welcome implements ChangeHandler {
  private static final Logger LOG = Logger.getLogger(Welcome.class);

  record User(String fullName, String email) {}

  @Override
  public void handle(Change change) {
    User user = change.row().as(User.class);
    // A change may come again after a crash, with the same id. Give that to the mail service.
    LOG.infof("Welcome, %s <%s>! (%s)", user.fullName(), user.email(), change.id());
  }
}
