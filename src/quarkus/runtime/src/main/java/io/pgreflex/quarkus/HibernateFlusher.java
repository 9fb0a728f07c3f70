package io.pgreflex.quarkus;

import io.quarkus.arc.InjectableInstance;
import jakarta.enterprise.inject.Any;
import jakarta.persistence.EntityManager;
import java.util.List;

/**
 * Ends a call as its own commit would, so that its errors are its own and the next call reads
 * afresh.
 */
public final class HibernateFlusher implements JtaDatabase.Flusher {
  private final List<EntityManager> sessions;

  HibernateFlusher(@Any InjectableInstance<EntityManager> sessions) {
    this.sessions = sessions.listActive();
  }

  @Override
  public void flush() {
    for (EntityManager session : sessions) {
      session.flush();
      session.clear();
    }
  }
}
