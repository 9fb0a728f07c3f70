package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Page;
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
    for (Page page : Page.all()) {
      links(page)
          .filter(link -> !link.isAbsolute() && !holds(page, link))
          .forEach(link -> broken.add(page + ": " + link));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPage() {
    assertThat(links(Page.of(Path.of("README.md"))).map(URI::getPath))
        .containsAll(Page.files("docs", ".md").map(Path::toString).toList());
  }

  private static boolean holds(Page page, URI link) {
    Path file = link.getPath().isEmpty() ? page.file() : page.file().resolveSibling(link.getPath());
    return Files.exists(file)
        && (link.getFragment() == null || Page.of(file).anchors().containsKey(link.getFragment()));
  }

  private static Stream<URI> links(Page page) {
    return Stream.concat(
            Page.find(page.root(), Link.class).map(Link::getDestination),
            Page.find(page.root(), Image.class).map(Image::getDestination))
        .map(URI::create);
  }
}
