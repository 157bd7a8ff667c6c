// What the page needs only on demand is in scripts beside it, because a page that is opened from a
// file may load no other kind of data. `page.py` writes them.
const awaitedData = new Map();
const receiveData = (file, data) => awaitedData.get(file)(data);

// The data, or null if the file is missing.
function loadData(file) {
  return new Promise((resolve) => {
    awaitedData.set(file, resolve);
    const script = document.createElement("script");
    script.src = file;
    script.onerror = () => resolve(null);
    document.head.append(script);
  });
}
