// The form works without this. But S3 refuses a file that is too large in XML, once it has been sent.
const picker = document.getElementById("file");
picker.addEventListener("change", () => {
  const tooLarge = picker.files[0]?.size > Number(picker.dataset.most);
  picker.setCustomValidity(tooLarge ? picker.dataset.refusal : "");
  picker.reportValidity();
  // To finish now would leave the file behind.
  document.getElementById("finish")?.toggleAttribute("hidden", picker.files.length > 0 && !tooLarge);
});
