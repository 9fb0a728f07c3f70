package io.pgreflex.web;

import io.quarkus.arc.runtime.BeanContainer;
import io.quarkus.runtime.annotations.Recorder;

/** Hands the paths that the build has worked out to the running application. */
@Recorder
public class ConsoleRecorder {
  public void mount(BeanContainer beans, String httpRoot, String route) {
    beans.beanInstance(ConsolePaths.class).mount(httpRoot, route);
  }
}
