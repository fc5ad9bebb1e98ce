if (DATA.replay) {
  const host = document.getElementById("replay");
  mountReplay(host, DATA.replay);
  host.firstChild.focus({ preventScroll: true, focusVisible: false });
}
