package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.ManualPage;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.junit.jupiter.api.Test;

class ManualTest {
  @Test
  void everyLinkLeadsToAFileAndAHeadingThatExist() {
    List<String> broken = new ArrayList<>();
    for (ManualPage page : ManualPage.all()) {
      links(page)
          .filter(link -> !link.isAbsolute() && !holds(page, link))
          .forEach(link -> broken.add(page + ": " + link));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPage() {
    assertThat(links(ManualPage.of(Path.of("README.md"))).map(URI::getPath))
        .containsAll(ManualPage.files("docs", ".md").map(Path::toString).toList());
  }

  private static boolean holds(ManualPage page, URI link) {
    Path file = link.getPath().isEmpty() ? page.file() : page.file().resolveSibling(link.getPath());
    return Files.exists(file)
        && (link.getFragment() == null
            || ManualPage.of(file).anchors().containsKey(link.getFragment()));
  }

  private static Stream<URI> links(ManualPage page) {
    return Stream.concat(
            ManualPage.find(page.root(), Link.class).map(Link::getDestination),
            ManualPage.find(page.root(), Image.class).map(Image::getDestination))
        .map(URI::create);
  }
}
