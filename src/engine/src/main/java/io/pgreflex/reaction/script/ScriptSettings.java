package io.pgreflex.reaction.script;

import io.pgreflex.api.FileOnly;
import io.pgreflex.api.Secret;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.Sink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a reaction of kind {@code script}.
 *
 * @param timeoutMs how long one call of {@code main} may take
 * @param runtime null for the first that is on the PATH and can run the script
 * @param env variables for the script, which inherits only a few of the host's
 */
@FormChoice(order = 3, title = "Script", summary = "Run TypeScript")
@KindName("script")
public record ScriptSettings(
    @Input(label = "Script", widget = Widget.SCRIPT) Path script,
    @Nullable Integer timeoutMs,
    @FileOnly @Nullable ScriptRuntime runtime,
    @FileOnly @Secret Map<String, String> env)
    implements ReactionSettings {
  public ScriptSettings {
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
    env.forEach(
        (name, value) -> {
          if (name.isEmpty() || name.contains("=") || (name + value).contains("\0")) {
            throw new BadSetting(
                "A variable needs a name without =, and can hold no NUL character.", "env", name);
          }
        });
  }

  @Override
  public Reaction create(Context context) {
    requireFile();
    return new Reaction() {
      @Override
      public Sink open(CheckpointOwner owner) {
        return sink(owner.reaction());
      }

      @Override
      public List<Fault> diagnose() {
        // Loading the script would run its code, which may change things.
        try {
          ScriptCommand.of(context.options().id(), ScriptSettings.this);
          return List.of();
        } catch (Fault missing) {
          return List.of(missing);
        }
      }
    };
  }

  @Override
  public List<Path> scripts() {
    return List.of(script);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of("script", script.getFileName());
  }

  /** Starts the script for a step of a workflow. Each sink needs one of its own. */
  public EventProcessor processor(Context context) {
    requireFile();
    return sink(context.options().id());
  }

  private void requireFile() {
    if (!Files.isRegularFile(script)) {
      throw new BadSetting(
          "There is no file " + script + ". `pgreflex generate` writes one to start from.",
          "script");
    }
  }

  private ScriptSink sink(String reaction) {
    return new ScriptSink(ScriptCommand.of(reaction, this), ReactionSettings.timeout(timeoutMs));
  }

  /** Without the values of {@code env}, which may be secrets. */
  @Override
  public String toString() {
    return script.toString();
  }

  public static final class Provider implements KindProvider {}
}
