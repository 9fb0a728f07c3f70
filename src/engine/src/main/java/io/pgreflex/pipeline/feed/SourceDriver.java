package io.pgreflex.pipeline.feed;

import java.util.function.BooleanSupplier;

/** Runs a source of one sort for its {@link Pipeline}: an ordered one, or a shared one. */
interface SourceDriver {
  /** Runs the source until the pipeline is stopping, or throws why the store or broker is lost. */
  void run();

  /** Begins an orderly stop. Returns false if nothing needs draining, so an interrupt will do. */
  boolean drain();

  /** See {@link SharedSource#isCalled}. */
  default boolean isCalled() {
    return false;
  }

  /** Returns a test of whether all that is committed at the source by now has been handled. */
  default BooleanSupplier caughtUp() {
    return () -> true;
  }
}
