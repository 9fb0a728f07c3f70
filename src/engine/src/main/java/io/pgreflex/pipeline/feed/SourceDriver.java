package io.pgreflex.pipeline.feed;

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
}
