package io.pgreflex.pipeline;

/** The keys of a kind of source that has no database of its own. */
public interface SharedSourceSettings extends SourceSettings {
  @Override
  SharedSource create(String id);
}
