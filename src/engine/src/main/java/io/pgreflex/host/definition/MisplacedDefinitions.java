package io.pgreflex.host.definition;

import static io.pgreflex.host.definition.DefinitionHome.NAMELESS;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore.Label;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jboss.logging.Logger;

/**
 * Finds the stored definitions that an edit of the file has left outside its {@link
 * DefinitionHome}. Such an edit must not pass for deleting them: their reactions would stop, and
 * their sources' slots would fill a disk.
 */
public final class MisplacedDefinitions {
  private static final Logger LOG = Logger.getLogger(MisplacedDefinitions.class);

  private final HostConfig file;
  private final DefinitionHome home;

  public MisplacedDefinitions(HostConfig file) {
    this.file = file;
    this.home = DefinitionHome.of(file);
  }

  /** Refuses to tear down the source whose database is the home, as nothing would lead there. */
  public static void requireHomeStays(EffectiveConfig config, String source) {
    String ids =
        config.stored().stream()
            .filter(each -> !each.overridden())
            .filter(each -> each.shown().category() != DefinitionCategory.CONNECTION)
            .map(StoredDefinition::id)
            .collect(joining(", "));
    ConnectionSettings next = DefinitionHome.databaseWithout(config.file(), source);
    if (!ids.isEmpty() && !Objects.equals(config.home().database(), next)) {
      throw Fault.setup(
          "The database of the source %s holds what was defined through the API (%s)."
              .formatted(source, ids),
          "First move that to the file with `pgreflex export`, or delete it.");
    }
  }

  /** The ids of the definitions that are filed under the id of a source that has left the file. */
  public List<String> filedUnder(String source, SavedEntries saved) {
    return saved.definitions().stream()
        .filter(label -> label.config().equals(source) && !home.names().contains(source))
        .map(Label::id)
        .toList();
  }

  /** A sentence, after a space, on any definitions that stopped when a source left. */
  public String describeStoppedWith(StoreAddress source, SavedEntries saved) {
    boolean isHome = file.state() != null || source.connection().equals(home.database());
    Predicate<String> hasStopped =
        name -> home.names().contains(name) ? !isHome : name.equals(source.source());
    var stopped = saved.definitions().stream().filter(l -> hasStopped.test(l.config())).toList();
    String condition =
        isHome
            ? "this config has `id: %s` at its top".formatted(source.source())
            : "that source is listed first again";
    return stopped.isEmpty()
        ? ""
        : " What was defined through the API beside it (%s) has stopped, and runs here once %s."
            .formatted(ids(stopped), condition);
  }

  /** Warns of other configs' stored sources. Any such config may be this one, before an edit. */
  public List<Diagnosis> sourcesOfOtherConfigs(SavedEntries saved) {
    Map<String, String> idsByConfig = new TreeMap<>();
    saved.definitions().stream()
        .filter(label -> !home.names().contains(label.config()) && !file.ids().contains(label.id()))
        .filter(label -> label.category().equals(DefinitionCategory.SOURCE.name()))
        .forEach(label -> idsByConfig.merge(label.config(), label.id(), (a, b) -> a + ", " + b));
    String problem =
        "The stored sources of the config %s (%s) do not run here. Their slots keep WAL unless another host runs them.";
    return idsByConfig.entrySet().stream()
        .map(
            other ->
                new Diagnosis(
                    "stored definitions",
                    Diagnosis.Level.WARNING,
                    problem.formatted(other.getKey(), other.getValue()),
                    "If they are this config's, put `id: " + other.getKey() + "` at its top."))
        .toList();
  }

  /**
   * Refuses to run a pipeline whose state database holds definitions that belong to this config,
   * but are not in its home. They belong to it if they have one of its names or follow the
   * pipeline.
   *
   * @param isInHome is asked only about such ids, since it may have to read the home
   */
  void requireNone(PipelinePlan plan, SavedEntries saved, Predicate<String> isInHome) {
    Set<String> followers = new HashSet<>();
    saved.queriesOf(plan.id()).forEach(query -> followers.add(query.id()));
    saved.reactionsOf(plan.id()).forEach(reaction -> followers.add(reaction.id()));
    List<Label> misplaced =
        saved.definitions().stream()
            .filter(each -> home.names().contains(each.config()) || followers.contains(each.id()))
            .filter(label -> !label.category().equals(DefinitionCategory.CONNECTION.name()))
            .filter(label -> !file.ids().contains(label.id()) && !isInHome.test(label.id()))
            .toList();
    if (!misplaced.isEmpty()) {
      String name = misplaced.get(0).config();
      String found =
          "Its database holds definitions made through the API (%s), ".formatted(ids(misplaced));
      throw home.names().contains(name)
          ? Fault.setup(
              found + "but they are now looked for in another.",
              "Put the order of the sources, and state, back as they were. To change those, first move the definitions to the file with `pgreflex export`.")
          : Fault.setup(
              found + "under a name that this config no longer has.",
              "Put `id: %s` at its top.".formatted(name));
    }
    if (file.input().id() == null && file.state() != null && plan.shared() == null) {
      requireNoNamelessOnes(plan, saved);
    }
  }

  /** Warns once if the source whose database was the home has left, and taken the way there. */
  void warnIfHomeLeft(StateStore store) {
    String warning =
        "The first source, %s, has left the file. Any definitions made through the API were kept in its database, and have stopped, while their slots keep WAL. If there were some, list it first again and move them to the file with `pgreflex export`.";
    file.sources().stream()
        .filter(source -> file.state() == null && source.database() != null)
        .findFirst()
        .flatMap(first -> store.source().replaceKeeper(first.id()))
        .filter(last -> !home.names().contains(last) && !store.source().neighbours().contains(last))
        .ifPresent(last -> LOG.warnf(warning, last));
  }

  /** A file that gains its first source looks like another config, so the operator must say. */
  private void requireNoNamelessOnes(PipelinePlan plan, SavedEntries saved) {
    List<Label> nameless =
        saved.definitions().stream().filter(label -> label.config().equals(NAMELESS)).toList();
    if (!nameless.isEmpty()
        && !home.names().contains(NAMELESS)
        && SavedSource.peek(plan.state()) == null) {
      throw Fault.setup(
          "The state database holds definitions (%s) of a config that had no id and no source."
              .formatted(ids(nameless)),
          "If that is this config, put `id: default` at its top. If not, give it any other id.");
    }
  }

  private static String ids(List<Label> labels) {
    return labels.stream().map(Label::id).collect(joining(", "));
  }
}
