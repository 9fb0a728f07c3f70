package io.pgreflex.quarkus;

import io.pgreflex.reaction.handler.ApplicationDatabase;

/** A database whose connection a method takes as a parameter. */
interface ReactiveDatabase extends ApplicationDatabase {
  /** The connection of the call that this thread is making, as a parameter of this type. */
  Object connection(Class<?> type);
}
