package io.pgreflex.web.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Programs;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. Each step waits until the page lets it be done. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private final String origin;

  Browser(String origin) {
    this.origin = origin;
    // With both programs named, Selenium Manager is never run, and nothing is downloaded.
    var options = new ChromeOptions().setBinary(Programs.require("chromium").toFile());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--window-size=1280,2400");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE"));
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Programs.require("chromedriver").toFile());
    driver = new ChromeDriver(service.build(), options);
  }

  void open(String path) {
    driver.get(origin + path);
  }

  void click(String selector) {
    Eventually.holds(() -> find(selector).click());
  }

  /** Clicks the first button or link in the page's content that has this label. */
  void press(String label) {
    By named = By.xpath("//main//*[self::button or self::a][normalize-space()='" + label + "']");
    Eventually.holds(() -> driver.findElement(named).click());
  }

  void type(String selector, CharSequence keys) {
    Eventually.holds(
        () -> {
          find(selector).clear();
          find(selector).sendKeys(keys);
        });
  }

  void awaitText(String selector, String... parts) {
    Eventually.holds(() -> assertThat(find(selector).getText()).contains(parts));
  }

  String text(String selector) {
    return find(selector).getText();
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  String source() {
    return driver.getPageSource();
  }

  /** Scripts' errors and breaches of the security policy, since this was last asked. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.matches("(?s).*(status of|Status Error Code) 40[49].*"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }
}
